// Starts the engine's WebAssembly, and reads the glue's answers.
import { ZSTDDecoder } from "zstddec";

type Pointer = number;

/** The functions of tools/viewer/glue. */
interface Glue {
    memory: WebAssembly.Memory;
    _initialize(): void;
    reserve(size: number): Pointer;
    output_bytes(channel: number): Pointer;
    output_size(channel: number): number;
    add_file(bytes: Pointer, size: number): void;
    add_game(game: Pointer): void;
    game_abi_version(): number;
    open_replay(file: number): Pointer;
    describe_replay(replay: Pointer): void;
    locate_replay(replay: Pointer): void;
    step_replay(replay: Pointer): void;
    seek_replay(replay: Pointer, level: number, tick: number): void;
    replay_world(replay: Pointer): Pointer;
    read_result(replay: Pointer, world: Pointer): void;
    fork_world(world: Pointer): Pointer;
    destroy_world(world: Pointer): void;
    list_parts(world: Pointer, contacts: boolean): void;
    asset_hash(asset: Pointer): bigint;
    list_pieces(asset: Pointer): void;
    mesh_piece(asset: Pointer, piece: number, unitsPerMetre: number): number;
    inspect_body(world: Pointer, index: number, generation: number): void;
    compare_worlds(a: Pointer, b: Pointer): void;
}

const Channel = { text: 0, solids: 1, lines: 2 };
const GAME_PREFIX = "idem_game_";
const WASI_BAD_FILE = 8;

export class Engine {
    private readonly decoder = new TextDecoder();

    private constructor(readonly glue: Glue) {}

    static async start(module: WebAssembly.Module): Promise<Engine> {
        const zstd = new ZSTDDecoder();
        await zstd.init();
        const decompress = (frame: Pointer, frameSize: number, to: Pointer, size: number): boolean => {
            const bytes = zstd.decode(engine.bytes(frame, frameSize), size >>> 0);
            if (bytes.length !== size >>> 0) {
                return false;
            }
            engine.bytes(to, size).set(bytes);
            return true;
        };
        // A game may link with stdio, but it finds no files. The viewer saves nothing, so it needs no packer.
        const wasi = new Proxy({}, { get: () => () => WASI_BAD_FILE });
        const { exports } = await WebAssembly.instantiate(module, {
            wasi_snapshot_preview1: wasi,
            idem_host: { decompress, compress: () => 0 },
        });
        const engine = new Engine(exports as unknown as Glue);
        engine.glue._initialize();
        engine.addGames(exports);
        return engine;
    }

    private addGames(exports: WebAssembly.Exports): void {
        for (const name of Object.keys(exports).filter((name) => name.startsWith(GAME_PREFIX))) {
            const entry = exports[name] as (abiVersion: number) => Pointer;
            this.glue.add_game(entry(this.glue.game_abi_version()));
        }
    }

    private bytes(address: Pointer, size: number): Uint8Array {
        return new Uint8Array(this.glue.memory.buffer, address >>> 0, size >>> 0);
    }

    private output(channel: number): Uint8Array {
        return this.bytes(this.glue.output_bytes(channel), this.glue.output_size(channel));
    }

    addFile(bytes: Uint8Array): void {
        const address = this.glue.reserve(bytes.length);
        this.bytes(address, bytes.length).set(bytes);
        this.glue.add_file(address, bytes.length);
    }

    /** These three read the last answer. */
    json(): unknown {
        return JSON.parse(this.decoder.decode(this.output(Channel.text)));
    }

    solids(): Float64Array {
        return new Float64Array(this.output(Channel.solids).slice().buffer);
    }

    lines(): Float64Array {
        return new Float64Array(this.output(Channel.lines).slice().buffer);
    }
}
