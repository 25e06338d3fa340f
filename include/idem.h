// Idem: deterministic fixed-point physics. This header gathers all the others.
#ifndef IDEM_H
#define IDEM_H

#include "idem/assets2.h"
#include "idem/assets3.h"
#include "idem/base.h"
#include "idem/block.h"
#include "idem/body.h"
#include "idem/character.h"
#include "idem/draw.h"
#include "idem/events.h"
#include "idem/field.h"
#include "idem/fx.h"
#include "idem/geometry.h"
#include "idem/grid.h"
#include "idem/grid_surface.h"
#include "idem/inspect.h"
#include "idem/joint.h"
#include "idem/query.h"
#include "idem/random.h"
#include "idem/recording.h"
#include "idem/shape.h"
#include "idem/slide.h"
#include "idem/state.h"
#include "idem/terrain.h"
#include "idem/types.h"
#include "idem/vec.h"
#include "idem/world.h"

#endif
