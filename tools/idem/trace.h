// A world and its parts as JSON, by the names that its scene gave them.
#ifndef IDEM_TOOL_TRACE_H
#define IDEM_TOOL_TRACE_H

#include "either.h"
#include "names.h"

// One line of a trace, with its line end. `results` are those of the tick that led here.
void put_trace_line(buffer *out, idem_world *world, const name_book *names, const buffer *results);

// Null for the null handle, and "" for a body without a name.
void put_body_name(buffer *out, const char *key, const name_book *names, idem_body body);

void put_contact(buffer *out, const idem_world *world, const name_book *names, const idem_contact *contact);

// These write members into an object that is open.
void put_hit(buffer *out, const idem_world *world, const name_book *names, const idem_hit *hit);
void put_body(buffer *out, const idem_world *world, const name_book *names, idem_body body);
void put_character(buffer *out, const idem_world *world, const name_book *names, idem_body character);
void put_shape(buffer *out, const idem_world *world, const name_book *names, idem_shape shape);
void put_turn(buffer *out, const idem_world *world, idem_fx angle, idem_quat rotation);

// ---- trace_joint.c

// As members: how it stands; and that after its settings.
void put_joint_reading(buffer *out, const idem_world *world, idem_joint joint);
void put_joint(buffer *out, const idem_world *world, const name_book *names, idem_joint joint);

void put_break_event(buffer *out, const idem_world *world, const name_book *names, const idem_event *event);

#endif
