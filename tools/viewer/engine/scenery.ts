// Tracks which assets the page has, so that a frame carries only the meshes that are new.
import { Part } from "../protocol.ts";
import type { Scenery } from "../protocol.ts";
import type { Engine } from "./engine.ts";

interface Asset {
    id: number;
    keys: string[];
}

export class SceneryTracker {
    private assets = new Map<bigint, Asset>();
    private pieces = new Set<string>();
    private lastId = 0;

    constructor(
        private readonly engine: Engine,
        private readonly unitsPerMetre: number,
    ) {}

    /** Replaces the addresses of assets in the parts with ids. */
    update(partLists: Float64Array[]): Scenery {
        const scenery: Scenery = { assets: new Map(), pieces: new Map(), droppedAssets: [], droppedPieces: [] };
        const used = new Map<bigint, Asset>();
        for (const parts of partLists) {
            for (let at = Part.asset; at < parts.length; at += Part.length) {
                if (parts[at] !== 0) {
                    const hash = this.engine.glue.asset_hash(parts[at]);
                    const asset = used.get(hash) ?? this.assets.get(hash) ?? this.add(parts[at], scenery);
                    used.set(hash, asset);
                    parts[at] = asset.id;
                }
            }
        }
        const pieces = new Set([...used.values()].flatMap((asset) => asset.keys));
        scenery.droppedAssets = [...this.assets].filter(([hash]) => !used.has(hash)).map(([, asset]) => asset.id);
        scenery.droppedPieces = [...this.pieces].filter((key) => !pieces.has(key));
        this.assets = used;
        this.pieces = pieces;
        return scenery;
    }

    private add(address: number, scenery: Scenery): Asset {
        const { engine } = this;
        engine.glue.list_pieces(address);
        const listed = engine.json() as { piece: number; key: string }[];
        for (const { piece, key } of listed) {
            if (!this.pieces.has(key) && !scenery.pieces.has(key)) {
                const isGround = engine.glue.mesh_piece(address, piece, this.unitsPerMetre) !== 0;
                const [vertices, edges] = [new Float32Array(engine.solids()), new Float32Array(engine.lines())];
                scenery.pieces.set(key, { vertices, edges, isGround });
            }
        }
        const asset = { id: ++this.lastId, keys: listed.map(({ key }) => key) };
        scenery.assets.set(asset.id, asset.keys);
        return asset;
    }
}
