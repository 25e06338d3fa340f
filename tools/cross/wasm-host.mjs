// Runs a program that was built for WASI with IDEM_HOST_ZSTD. The zstd command fills that seam.
// Usage: node wasm-host.mjs PROGRAM [ARGUMENT...]
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": ".", "/tmp": "/tmp" }, returnOnExit: true });

/** @type {WebAssembly.Memory} */
let memory;

/**
 * @param {number} address
 * @param {number} size
 * @returns {Uint8Array}
 */
function view(address, size) {
    return new Uint8Array(memory.buffer, address >>> 0, size >>> 0);
}

/**
 * @param {string[]} options
 * @param {Uint8Array} input
 * @param {Uint8Array} output
 * @returns {number} how many bytes it wrote, or -1
 */
function zstd(options, input, output) {
    const result = spawnSync("zstd", ["-q", "-c", ...options], { input, maxBuffer: output.length + 1 });
    if (result.status !== 0 || result.stdout.length > output.length) {
        return -1;
    }
    output.set(result.stdout);
    return result.stdout.length;
}

/** @type {Record<string, (from: number, size: number, to: number, room: number) => number>} */
const host = {
    compress: (from, size, to, room) => Math.max(zstd([`--stream-size=${size}`], view(from, size), view(to, room)), 0),
    decompress: (from, size, to, room) => Number(zstd(["-d"], view(from, size), view(to, room)) === room),
};

const program = new WebAssembly.Module(readFileSync(args[0]));
const instance = new WebAssembly.Instance(program, { wasi_snapshot_preview1: wasi.wasiImport, idem_host: host });
memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
process.exitCode = wasi.start(instance);
