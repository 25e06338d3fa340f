// The viewer, opened from its file. Hashes are compared with the native engine's, and pixels with geometry.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";
import { build, launch, scratch, User } from "./browser.mjs";
import { COLOURS, exactly, hued, HUES, idem, record, scenes } from "./scenes.mjs";

mkdirSync(scratch, { recursive: true });
const slide = record("slide", scenes.slide());
const nudged = record("nudged", scenes.slide({ tick: 40, do: "set_velocity", body: "crate", velocity: [1, 1] }));
const driftHash = execFileSync(`${build}/viewer/drift`, { cwd: scratch, encoding: "utf8" });
const [POST, CRATE] = COLOURS.map(exactly);
const GHOST = hued(290, 12);

const browser = await launch();
const user = new User(await browser.newPage({ viewport: { width: 800, height: 460 }, offline: true }));
const { page } = user;

before(() => user.visit("index.html"));
after(() => browser.close());
afterEach(() => {
    assert.deepEqual(user.requests.splice(0), [], "the page asks for nothing");
    assert.deepEqual(user.errors.splice(0), [], "the page has no error, and its policy blocked nothing");
});

/**
 * @param {number} actual
 * @param {number} expected
 * @param {number} within
 * @param {string} what
 */
function assertNear(actual, expected, within, what) {
    assert.ok(Math.abs(actual - expected) <= within, `${what} is ${actual}, not ${expected}`);
}

/**
 * @param {string} name
 * @param {Uint8Array | string} bytes
 */
function save(name, bytes) {
    writeFileSync(`${scratch}/${name}`, bytes);
    return `${scratch}/${name}`;
}

/**
 * @param {{x: number, y: number}} pixel
 * @param {string} name
 */
async function choose(pixel, name) {
    await user.clickAt(pixel);
    await user.see("#body-name", new RegExp(`^${name}$`));
}

test("a picked recording matches, and every way to a tick gives the native hash", async () => {
    await user.pick("#choose", slide.path);
    await user.see(".verdict", `The hashes match`);
    assert.match(await user.text(".verdict"), new RegExp(`700 ticks .* ${slide.hashes[700]}`));
    /** @param {number} tick */
    const check = async (tick) => {
        await user.reach(tick);
        assert.equal(await user.text("#hash"), slide.hashes[tick], `at tick ${tick}`);
    };
    await user.click("#forward");
    await check(1);
    await user.scrub(601);
    for (const tick of [600, 599, 598]) {
        await user.click("#back"); // across the keyframe
        await check(tick);
    }
    for (const [key, tick] of Object.entries({ ArrowRight: 599, "Shift+ArrowLeft": 539, End: 700, Home: 0 })) {
        await page.keyboard.press(key);
        await check(tick);
    }
    await user.scrub(690);
    await user.click("#play");
    await check(700);
    assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
});

test("bodies are drawn where they are, show their fields, and the camera zooms, pans and follows", async () => {
    await user.open(slide.path);
    const start = await user.look("slide-0");
    const metre = (start.find(POST).x - start.find(CRATE).x) / 4;
    assertNear(start.find(CRATE).y - start.find(POST).y, 2 * metre, 1.5, "the post's height");
    await user.scrub(90);
    const crate = (await user.look("slide-90")).find(CRATE);
    assertNear(crate.x - start.find(CRATE).x, 1.5 * metre, 1.5, "the crate's way");

    await choose(crate, "crate");
    assert.deepEqual((await user.field("position")).map(Number), slide.trace[90].bodies.crate.position);
    assert.deepEqual([await user.field("type"), await user.field("kind")], [["dynamic"], ["box"]]);
    await user.click("#follow");
    await user.scrub(600);
    const box = await user.stageBox();
    await user.click("#follow");
    await choose({ x: 20, y: box.height - 20 }, "No body chosen");
    const followed = (await user.look("slide-followed")).find(CRATE);
    assertNear(followed.x, box.width / 2, 1.5, "the followed crate's x");

    await page.mouse.down();
    await page.mouse.move(box.x + 70, box.y + box.height - 50);
    await page.mouse.up();
    const panned = (await user.look("slide-panned")).find(CRATE);
    assertNear(panned.x - followed.x, 50, 1.5, "the pan's x");
    assertNear(panned.y - followed.y, -30, 1.5, "the pan's y");
    await page.mouse.wheel(0, 600);
    assert.ok((await user.look("slide-zoomed")).find(CRATE).count < 0.8 * panned.count);
});

test("2D shapes have their areas, and terrain loses what is dug and gets it back", async () => {
    await user.open(record("shapes2", scenes.shapes2).path);
    const whole = await user.look("shapes2");
    const metre = (whole.find(exactly(COLOURS[2])).x - whole.find(exactly(COLOURS[1])).x) / 2.5;
    const [BRICK, EARTH, STATIC] = [0xc0614a, 0xa9805a, 0x9aa3ad];
    /** @type {(picture: typeof whole, colour: number, area: number, what: string) => void} outlines take a little */
    const assertArea = (picture, colour, area, what) =>
        assertNear(picture.find(exactly(colour)).count / metre ** 2, 0.94 * area, 0.06 * area, `the area of ${what}`);
    assertArea(whole, COLOURS[1], Math.PI, "the ball");
    assertArea(whole, COLOURS[2], 0.36 * Math.PI + 1.2, "the capsule");
    assertArea(whole, COLOURS[3], 2, "the hull");
    assertArea(whole, COLOURS[0], 3 + 1.6, "the box and the character, which share a colour");
    assertArea(whole, BRICK, 6, "the bitmask");
    assertArea(whole, EARTH, Math.PI, "the field");
    await choose(whole.find(exactly(STATIC)), "chain");
    await page.keyboard.press("Escape");

    await user.scrub(5);
    const dug = await user.look("shapes2-dug");
    assertArea(dug, BRICK, 6 - Math.PI / 2, "the dug bitmask");
    assertArea(dug, EARTH, Math.PI / 2, "the dug field");
    await user.click("#back");
    await user.reach(4);
    assert.ok((await user.look("shapes2-back")).png.data.equals(whole.png.data));
});

test("each 3D shape is seen and clicked, and the camera orbits", async () => {
    await user.open(record("shapes3", scenes.shapes3).path);
    const picture = await user.look("shapes3");
    const names = [...scenes.shapes3.bodies, ...scenes.shapes3.characters].map(({ name }) => name);
    for (const [index, name] of names.entries()) {
        const found = picture.find(hued(HUES[index]));
        assert.ok(found.count > 500, `${name} has ${found.count} pixels`);
        await choose(found, name);
    }
    await user.see("#fields h4", "characters[0]");
    const box = await user.stageBox();
    await page.mouse.move(box.x + 20, box.y + 100);
    await page.mouse.down();
    await page.mouse.move(box.x + 20 + box.height / 2, box.y + 100); // half a turn
    await page.mouse.up();
    const turned = await user.look("shapes3-turned");
    assert.ok(turned.find(hued(HUES[0])).x > turned.find(hued(HUES[2])).x, "it is now seen from behind");
});

test("3D terrain and meshes are seen and clicked, and terrain is dug", async () => {
    await user.open(record("grounds3", scenes.grounds3).path);
    const tints = { wall: hued(12), mound: hued(30, 6), lawn: hued(96, 8), sail: hued(216, 8) };
    const whole = await user.look("grounds3");
    await user.scrub(5);
    const dug = await user.look("grounds3-dug");
    /** @param {keyof typeof tints} name */
    const left = (name) => dug.find(tints[name]).count / whole.find(tints[name]).count;
    assertNear(left("wall"), 0.55, 0.1, "what is left of the voxels");
    assertNear(left("mound"), 0.5, 0.15, "what is left of the field");
    for (const [name, tint] of Object.entries(tints)) {
        await choose(dug.find(tint), name);
    }
});

test("a scene 900 km out is framed without its stray, with its floor, sensor and contacts", async () => {
    await user.open(record("far", scenes.far).path);
    await user.scrub(4);
    const picture = await user.look("far");
    const [crate, gate] = [picture.find(hued(HUES[0])), picture.find(hued(192, 8))];
    assert.ok(crate.count > 1000 && gate.count > 100, JSON.stringify({ crate, gate }));
    await choose({ x: crate.x, y: crate.bottom + 20 }, "floor");
    assert.ok(Math.max(...picture.at(crate.x, crate.bottom + 20)) < 200, "the floor is darker than the sky");

    const CONTACT = exactly(0xe0102f);
    assert.equal(picture.find(CONTACT).count, 0);
    await user.click("#show-contacts");
    await user.scrub(5);
    assert.ok((await user.look("far-contacts")).find(CONTACT).count > 40);
    await user.click("#show-contacts");
});

test("gravity points down the screen, and a body that is followed 900 km stays in the middle", async () => {
    await user.open(record("z-up", scenes.zUp).path);
    const upright = await user.look("z-up");
    const [low, high] = [upright.find(hued(HUES[0])), upright.find(hued(HUES[1]))];
    assertNear(high.x, low.x, 5, "the higher ball's x");
    assert.ok(high.bottom < low.top);

    await user.open(record("screen", scenes.screen).path);
    const picture = await user.look("screen");
    const [crate, post] = [picture.find(CRATE), picture.find(POST)];
    assert.ok(post.x > crate.x);
    assertNear(post.y - crate.y, (post.x - crate.x) / 2, 1.5, "how far below the post is");
    await choose(crate, "crate");
    await user.click("#follow");
    await user.scrub(1);
    await user.click("#follow");
    await page.keyboard.press("Escape");
    await user.see("#body-name", "No body chosen");
    const followed = (await user.look("screen-followed")).find(CRATE);
    assertNear(followed.x, (await user.stageBox()).width / 2, 1.5, "the followed crate's x");
});

for (const name of /** @type {const} */ (["ropes2", "ropes3"])) {
    test(`rods, particles and joints are seen in ${scenes[name].dimensions}D`, async () => {
        await user.open(record(name, scenes[name]).path);
        await user.scrub(1);
        const [ROD, JOINT] = [hued(26, 5), hued(229, 8)];
        /** @type {import("./browser.mjs").Tint} */
        const isSpark = (colour) => ROD(colour) && colour[2] < 0.15 * colour[0];
        const picture = await user.look(name);
        const [rod, spark, joint] = [
            picture.find((colour) => ROD(colour) && !isSpark(colour)),
            picture.find(isSpark),
            picture.find(JOINT),
        ];
        assert.ok(rod.count > 1500 && spark.count > 300 && joint.count > 100, JSON.stringify({ rod, spark, joint }));
        assert.ok(spark.x > rod.x && spark.y > rod.y && joint.y < rod.y);
        await user.click("#show-joints");
        await user.scrub(2);
        assert.equal((await user.look(`${name}-bare`)).find(JOINT).count, 0);
        await user.click("#show-joints");
    });
}

test("a second replay is a ghost, and the first difference is that of `idem diff`", async () => {
    await user.open(slide.path);
    await user.drop("#drop-compare", nudged.path);
    await user.see("#difference", "First difference at tick 41");
    const told = JSON.parse(
        execFileSync("sh", ["-c", '"$@" || true', "sh", `${build}/idem`, "diff", slide.path, nudged.path, "--json"], {
            encoding: "utf8",
        }),
    );
    assert.equal(told.tick, 41);
    assert.ok((await user.text("#difference")).includes(`${told.differences[0].field} (crate)`));
    await user.scrub(40);
    assert.equal((await user.look("ghost-40")).find(GHOST).count, 0);
    assert.ok(await page.isHidden("#pin"));

    await user.clickInCard("#difference button");
    await user.reach(41);
    await user.see("#body-name", "crate");
    assert.deepEqual(await user.field("velocity"), ["1", "0", "1", "1"]);
    const [mark, track] = await Promise.all(["#track .mark", "#track"].map((part) => page.locator(part).boundingBox()));
    assert.ok(mark && track);
    assertNear(mark.x + mark.width / 2, track.x + (track.width * 41) / 700, 1, "the timeline's mark");

    await page.keyboard.press("Escape");
    await user.scrub(130);
    const picture = await user.look("ghost-130");
    const [crate, post, ghost] = [CRATE, POST, GHOST].map((tint) => picture.find(tint));
    assertNear((ghost.left + ghost.right) / 2, crate.x, 2, "the ghost's x");
    assertNear(crate.y - (ghost.top + ghost.bottom) / 2, 0.75 * (crate.y - post.y), 2, "the ghost's height");
    const [pin, stage] = [await page.locator("#pin").boundingBox(), await user.stageBox()];
    assertNear((pin?.x ?? NaN) + (pin?.width ?? NaN) / 2 - stage.x, crate.x, 2, "the pin's x");

    await user.clickInCard(".is-ghost button");
    await user.see(".is-ghost h3", "slide.idr");
});

test("a difference in terrain alone names its body, and is marked where it is", async () => {
    await user.open(record("wall", scenes.wall()).path, record("holed", scenes.wall([13, 1])).path);
    await user.see("#difference", "assets[0].hash (wall)");
    await page.keyboard.press("End");
    await user.reach(2);
    const hole = (await user.look("holed")).find(GHOST);
    const [pin, stage] = [await page.locator("#pin").boundingBox(), await user.stageBox()];
    assertNear((pin?.x ?? NaN) + (pin?.width ?? NaN) / 2 - stage.x, hole.x, 5, "the pin's x");
});

test("the keys still work after the mouse has chosen a speed", async () => {
    await user.open(slide.path);
    await page.focus("#speed");
    await page.dispatchEvent("#speed", "pointerdown");
    await page.selectOption("#speed", "2");
    await page.keyboard.press("ArrowRight");
    await user.reach(1);
    assert.equal(await page.inputValue("#speed"), "2");
});

test("a snapshot is sound, steps on, and is compared at its own tick", async () => {
    await user.open(slide.snapshot);
    assert.match(await user.text(".verdict"), new RegExp(`sound\\s+Tick 700 has the hash ${slide.hashes[700]}`));
    await user.scrub(730);
    assert.equal(await user.text("#hash"), JSON.parse(idem("run", slide.snapshot, "--ticks", "30", "--json")).hash);
    await user.open(slide.path, slide.snapshot);
    await user.see("#difference", /No difference.*the 1 state/);
    await user.open(nudged.path, slide.snapshot);
    await user.see("#difference", "First difference at tick 700");
});

test("a forged hash is found at its tick, and the timeline ends there", async () => {
    await user.open(
        save("forged.idr", execFileSync(`${build}/viewer/forge`, ["123"], { input: readFileSync(slide.path) })),
    );
    assert.match(
        await user.text(".verdict"),
        new RegExp(`stop matching at tick 123\\s+The hash is ${slide.hashes[123]}, but`),
    );
    await page.keyboard.press("End");
    await user.reach(123);
    assert.ok(await page.isVisible("#track .lost"));
    await user.click("#back");
    await user.reach(122);
    assert.equal(await user.text("#hash"), slide.hashes[122]);

    await user.open(`${scratch}/forged.idr`, slide.path);
    await user.scrub(650); // beyond a keyframe, which it must not trust
    await user.click("#fit");
    const picture = await user.look("forged");
    const [crate, post] = [picture.find(CRATE), picture.find(POST)];
    assertNear((post.x - crate.x) / (crate.y - post.y), (4 - 123 / 60) / 2, 0.05, "where the forged crate waits");
});

test("a cut file plays as far as it goes, and a bad one is refused and changes nothing", async () => {
    const bytes = readFileSync(slide.path);
    await user.open(save("cut.idr", bytes.subarray(0, bytes.length / 2)));
    const [, tick, hash] = /cut short at tick (\d+).*hash (\w+)\./s.exec(await user.text(".verdict")) ?? [];
    assert.equal(hash, slide.hashes[Number(tick)] ?? "a hash");
    await user.scrub(30);

    const flipped = bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte));
    /** @type {[string[], RegExp][]} */
    const refusals = [
        [[save("flipped.idr", flipped)], /flipped.idr does not open: .*(checksum|link|damaged)/],
        [
            [save("<b>notes.txt", "These are not the bytes of any replay at all.")],
            /<b>notes.txt does not open.* takes recordings/,
        ],
        [[save("empty.idr", "")], /empty.idr does not open.* takes recordings/],
        [[`${scratch}/calm.run`], /run of the game drift 1, which this viewer was built without/],
        [[slide.path, nudged.path, slide.snapshot], /3 replays/],
        [[slide.path, record("ropes3", scenes.ropes3).path], /slide.idr is 2D and ropes3.idr is 3D/],
    ];
    for (const [paths, message] of refusals) {
        await user.drop("body", ...paths);
        await user.see("#problem", message);
    }
    await user.click("#dismiss");
    await user.click("#forward");
    await user.reach(31);
    assert.equal(await user.text("#hash"), slide.hashes[31]);
});

test("a long file plays while it is being checked", async () => {
    await user.click("#close");
    const stepped = page.evaluate(async () => {
        const text = (/** @type {string} */ selector) => document.querySelector(selector)?.textContent ?? "";
        const until = async (/** @type {() => boolean} */ holds) => {
            while (!holds()) {
                await new Promise((resolve) => setTimeout(resolve));
            }
        };
        await until(() => /[1-9]\d* of 4,000|4,000 ticks sim/.test(text(".verdict")));
        document.getElementById("forward")?.click();
        await until(() => text("#tick") === "1");
        return text(".verdict");
    });
    await user.drop("body", record("long", scenes.long).path);
    assert.match(await stepped, /Checking…\d+ of 4,000 ticks match so far/);
});

for (const [game, level, ...options] of [
    ["artillery", "islands", "--players", "2"],
    ["trial", "quarry"],
]) {
    test(`a run of ${game} opens with no other file, and ends as it did natively`, async () => {
        const run = `${scratch}/${game}.run`;
        const args = [`examples/${game}/${level}.level`, ...options, "--run", run, "--log", `${run}.idr`];
        const [hash] = /[0-9a-f]{16}/.exec(execFileSync(`${build}/examples/${game}`, args, { encoding: "utf8" })) ?? [];
        await user.open(run);
        assert.match(await user.text(".verdict"), new RegExp(`The hashes match.*${hash}`, "s"));
        await page.keyboard.press("End");
        await user.see(".result", "finished yes");
        assert.equal(await user.text("#hash"), hash);
        assert.ok((await user.look(game)).find(hued(30, 6)).count > 5000, "its earth is seen");

        await user.open(`${run}.idr`); // which has commands after its last step
        await page.keyboard.press("End");
        await user.see("#hash", hash ?? "a hash");
    });
}

test("the empty page offers samples that play, and has the licences", async () => {
    await user.click("#close");
    assert.equal(await page.locator("#samples button").count(), 4);
    await user.click("#samples button");
    await user.see("#tick", /^[1-9]/);
    await user.click("#close");
    const licences = (await page.textContent("#licences")) ?? "";
    for (const holder of ["Idem", "three.js authors", "Don McCurdy", "Facebook", "Yann Collet", "Rich Felker"]) {
        assert.ok(licences.includes(holder), holder);
    }
});

test("a user's own game asks for its levels, plays through them, and shows where it drifts", async () => {
    await user.visit("drift.html");
    await user.drop("body", `${scratch}/calm.run`, `${scratch}/higher.level`, save("other.level", "Not this one."));
    await user.see("#problem", /calm.run .* needs the level .* Drop that file here too/);
    await user.open(`${scratch}/low.level`);
    assert.match(await user.text(".verdict"), new RegExp(`match\\s+60 ticks .* ${driftHash}`));
    await user.scrub(30);
    await user.click("#forward");
    await user.reach(0);
    assert.equal(await page.inputValue("#level"), "level 1");

    await user.open(`${scratch}/windy.run`); // the levels are remembered
    assert.match(await user.text(".verdict"), /stop matching at tick 20 of level 1/);
});

test("a game that crashes is shown up to that tick", async () => {
    await user.open(`${scratch}/crash.run`);
    assert.match(await user.text(".verdict"), /cannot go on at tick 20 of level 1\s+The game or the engine crashed/);
    await page.keyboard.press("End");
    await user.reach(19);
    await page.keyboard.press("Home");
    await user.reach(0);
});

test("a delta asks for its base, which another may share", async () => {
    await user.drop("body", `${scratch}/delta.ids`);
    await user.see("#problem", "needs the snapshot that it was saved from");
    await user.open(`${scratch}/base.ids`);
    assert.equal(await user.text("#hash"), driftHash);

    await user.drop("#drop-compare", save("twin.ids", readFileSync(`${scratch}/delta.ids`)), `${scratch}/base.ids`);
    await user.see(".is-ghost h3", "twin.ids");
    await user.clickInCard(".is-ghost button");
    await user.see(".is-ghost h3", "delta.ids");
});

// The page's clock is a false one from here on, so no real time is judged.
test("it plays at the tick rate times the speed, and pauses", async () => {
    await page.clock.install({ time: 0 });
    await user.visit("index.html");
    await user.open(slide.path);
    await page.clock.pauseAt(3_600_000);
    const halfSecond = async () => {
        const from = Number(await page.inputValue("#scrubber"));
        for (let i = 0; i < 5; i++) {
            await page.clock.runFor(100);
            await user.reach(Number(await page.inputValue("#scrubber")));
        }
        return Number(await page.inputValue("#scrubber")) - from;
    };
    for (const speed of [1, 4]) {
        await page.selectOption("#speed", String(speed));
        await user.click("#play");
        // It does not count the frames in which it waits for the last, up to 100 ms here.
        assertNear(await halfSecond(), 26 * speed, 4 * speed, `the ticks at speed ${speed}`);
        await user.click("#play");
    }
    assert.equal(await halfSecond(), 0);
});
