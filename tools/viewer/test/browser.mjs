// Drives the page in headless Chromium, as a user would, and reads its text and its pixels.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const build = resolve(process.env.BUILD ?? "build");
export const scratch = `${build}/viewer/test`;

/** @typedef {[number, number, number]} Colour */
/** @typedef {(colour: Colour) => boolean} Tint */

export function launch() {
    const found = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
    // Playwright itself turns off the browser's background traffic.
    return chromium.launch({ executablePath: found.trim(), args: ["--disable-quic", "--enable-unsafe-swiftshader"] });
}

export class Picture {
    /** @param {Buffer} bytes */
    constructor(bytes) {
        this.png = PNG.sync.read(bytes);
    }

    /**
     * @param {number} x
     * @param {number} y
     * @returns {Colour}
     */
    at(x, y) {
        const start = 4 * (Math.floor(y) * this.png.width + Math.floor(x));
        return [this.png.data[start], this.png.data[start + 1], this.png.data[start + 2]];
    }

    /**
     * The pixels of a tint: how many, their middle and their bounds.
     * @param {Tint} tint
     */
    find(tint) {
        const found = { count: 0, x: 0, y: 0, left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
        for (let y = 0; y < this.png.height; y++) {
            for (let x = 0; x < this.png.width; x++) {
                if (tint(this.at(x, y))) {
                    found.count++;
                    found.x += (x - found.x) / found.count;
                    found.y += (y - found.y) / found.count;
                    found.left = Math.min(found.left, x);
                    found.right = Math.max(found.right, x);
                    found.top = Math.min(found.top, y);
                    found.bottom = Math.max(found.bottom, y);
                }
            }
        }
        return found;
    }
}

export class User {
    /** @type {string[]} every request but for the page itself and what it holds */
    requests = [];
    /** @type {string[]} */
    errors = [];

    /** @param {import("playwright-core").Page} page */
    constructor(page) {
        this.page = page;
        page.setDefaultTimeout(60_000);
        page.on("pageerror", (error) => this.errors.push(String(error)));
        page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
        page.context().on("request", (request) => {
            if (!request.isNavigationRequest() && !/^(data|blob):/.test(request.url())) {
                this.requests.push(request.url());
            }
        });
    }

    /** @param {string} name */
    async visit(name) {
        await this.page.goto(pathToFileURL(`${build}/viewer/${name}`).href);
    }

    /** @param {string} selector */
    text(selector) {
        return this.page.locator(selector).first().innerText();
    }

    /**
     * @param {string} selector
     * @param {string | RegExp} hasText
     */
    async see(selector, hasText) {
        await this.page.locator(selector, { hasText }).first().waitFor();
    }

    /** @param {string} selector */
    async click(selector) {
        await this.page.click(selector, { force: true }); // which saves waiting for frames, to see it stand still
    }

    /**
     * Cards move as verdicts and results fill them, so this waits for those, and for the button to stand still.
     * @param {string} selector
     */
    async clickInCard(selector) {
        await this.page.locator(".verdict.checking").last().waitFor({ state: "detached" });
        await this.page.click(selector);
    }

    /**
     * @param {string} button
     * @param {string[]} paths
     */
    async pick(button, ...paths) {
        const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(button)]);
        await chooser.setFiles(paths);
    }

    /**
     * @param {string} selector
     * @param {string[]} paths
     */
    async drop(selector, ...paths) {
        const files = paths.map((path) => ({ name: basename(path), bytes: [...readFileSync(path)] }));
        const dataTransfer = await this.page.evaluateHandle((files) => {
            const transfer = new DataTransfer();
            files.forEach(({ name, bytes }) => transfer.items.add(new File([new Uint8Array(bytes)], name)));
            return transfer;
        }, files);
        await this.page.dispatchEvent("body", "dragover", { dataTransfer });
        await this.page.locator(selector).waitFor();
        await this.page.dispatchEvent(selector, "drop", { dataTransfer });
    }

    /**
     * Opens replays in place of any others, and waits for their verdicts.
     * @param {string[]} paths
     */
    async open(...paths) {
        if (await this.page.isVisible("#close")) {
            await this.click("#close");
        }
        await this.drop("body", ...paths);
        await this.see("#tick", /\d/);
        await this.page.locator(".verdict.checking").last().waitFor({ state: "detached" });
    }

    /** @param {number} tick */
    async reach(tick) {
        await this.see("#tick", new RegExp(`^${tick}$`));
    }

    /** @param {number} tick */
    async scrub(tick) {
        await this.page.fill("#scrubber", String(tick));
        await this.reach(tick);
    }

    async stageBox() {
        const box = await this.page.locator("#canvas").boundingBox();
        if (!box) {
            throw new Error("the canvas is not shown");
        }
        return box;
    }

    /**
     * The stage without what lies over it. It is also saved, for people to look at.
     * @param {string} name
     */
    async look(name) {
        await this.page.evaluate(() => new Promise(requestAnimationFrame));
        const style = "#tools, #pin, #busy { visibility: hidden }";
        return new Picture(
            await this.page.screenshot({ path: `${scratch}/${name}.png`, clip: await this.stageBox(), style }),
        );
    }

    /** @param {{x: number, y: number}} pixel of the stage */
    async clickAt({ x, y }) {
        const box = await this.stageBox();
        await this.page.mouse.click(box.x + x, box.y + y);
    }

    /**
     * The text of a field of the chosen body.
     * @param {string} name
     */
    async field(name) {
        return (await this.text(`#fields tr:has(th:text-is("${name}")) td`)).trim().split(/\s+/);
    }
}
