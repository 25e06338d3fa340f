// What build.mjs put into the page.
import type { InputFile } from "../protocol.ts";
import { byId } from "./dom.ts";

interface Encoded {
    name: string;
    base64: string;
}

const embedded = JSON.parse(byId("embedded").textContent) as {
    worker: string;
    engine: Encoded;
    levels: Encoded[];
    samples: Encoded[];
};

function decode({ name, base64 }: Encoded): { name: string; bytes: Uint8Array<ArrayBuffer> } {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) {
        bytes[i] = text.charCodeAt(i);
    }
    return { name, bytes };
}

// A page that was opened from a file may start no worker from another file.
export const workerUrl = URL.createObjectURL(new Blob([embedded.worker], { type: "text/javascript" }));
export const builtInLevels: InputFile[] = embedded.levels.map(decode);
export const samples: InputFile[] = embedded.samples.map(decode);

let engine: Promise<WebAssembly.Module> | undefined;

export function compileEngine(): Promise<WebAssembly.Module> {
    return (engine ??= WebAssembly.compile(decode(embedded.engine).bytes));
}
