// Bundles the page, its worker, the engine, levels, samples and licences into one HTML file.
// Usage: node build.mjs --output PAGE --engine WASM [--level FILE]... [--sample FILE]... [--licence NAME=FILE]...
import { build } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const here = dirname(fileURLToPath(import.meta.url));
const { values: options } = parseArgs({
    options: {
        output: { type: "string", default: "" },
        engine: { type: "string", default: "" },
        licence: { type: "string", multiple: true, default: [] },
        level: { type: "string", multiple: true, default: [] },
        sample: { type: "string", multiple: true, default: [] },
    },
});

/** @type {Set<string>} the npm packages that were bundled */
const packages = new Set();

/** @param {string} entry */
async function bundle(entry) {
    const { outputFiles, metafile } = await build({
        entryPoints: [join(here, entry)],
        bundle: true,
        minify: true,
        write: false,
        metafile: true,
        target: "es2022",
        legalComments: "none", // the whole licences are added below
    });
    for (const input of Object.keys(metafile.inputs)) {
        const name = /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1];
        if (name) {
            packages.add(name);
        }
    }
    return outputFiles[0].text;
}

/** @param {string} path */
function embed(path) {
    return { name: basename(path), base64: readFileSync(path).toString("base64") };
}

/** @param {string} path a licence, or a C header that begins with one */
function readNotice(path) {
    const text = readFileSync(path, "utf8");
    return path.endsWith(".h") ? text.slice(3, text.indexOf("*/")).replace(/^ \* ?/gm, "") : text;
}

function licences() {
    const notices = [
        ...options.licence.map((option) => option.split(/=(.*)/)),
        ...[...packages].map((name) => [name, join(here, "../node_modules", name, "LICENSE")]),
    ];
    const text = notices.map(([name, path]) => `==== ${name}\n\n${readNotice(path).trim()}`).join("\n\n");
    return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

const embedded = {
    worker: await bundle("engine/worker.ts"),
    engine: embed(options.engine),
    levels: options.level.map(embed),
    samples: options.sample.map(embed),
};

/** @type {Record<string, string>} */
const slots = {
    style: `<style>${await bundle("page/style.css")}</style>`,
    embedded: `<script id="embedded" type="application/json">${JSON.stringify(embedded).replaceAll("<", "\\u003c")}</script>`,
    script: `<script>${await bundle("page/main.ts")}</script>`,
    licences: licences(),
};
const template = readFileSync(join(here, "page/index.html"), "utf8");
writeFileSync(
    options.output,
    template.replace(/<!--(\w+)-->/g, (_, slot) => slots[slot]),
);
