// The page's start, and the ways that files reach it: dropped, picked or built in.
import { haveSameBytes } from "../protocol.ts";
import type { InputFile, Refusal } from "../protocol.ts";
import { button, byId, fill, make } from "./dom.ts";
import { builtInLevels, compileEngine, samples } from "./embedded.ts";
import { Session } from "./session.ts";
import { Viewer } from "./viewer.ts";

const OFFERS = [
    { files: ["demo.idr"], title: "A shelled landscape", about: "2D terrain that breaks into bodies" },
    { files: ["keep.idr"], title: "A keep falls", about: "Voxels and rigid bodies in 3D" },
    { files: ["trial.run"], title: "A time trial", about: "A game replayed from its inputs alone" },
    { files: ["artillery-1.run", "artillery-2.run"], title: "Two battles", about: "One over the other as a ghost" },
];

let viewer: Viewer | undefined;
/** A level that was dropped once serves until the page is closed. */
const levels = [...builtInLevels];
/** Files that lack a level or a base, which the next drop may bring. */
let waiting: InputFile[] = [];
let latestOpening = 0;

function complain(message: string | undefined): void {
    byId("problem").hidden = message === undefined;
    byId("problem-text").textContent = message ?? "";
}

// It is made late, so that a browser without WebGL still shows the page and says why.
function theViewer(): Viewer {
    const swap = () => attempt(open(viewer?.session?.replays.flatMap(({ files }) => files).reverse() ?? []));
    return (viewer ??= new Viewer({ swap, complain }));
}

async function tryFiles(files: InputFile[]): Promise<Session | Refusal> {
    return Session.open({ engine: await compileEngine(), files, levels });
}

/** `given` join the files that wait, if they are what those lack. */
async function tryWithWaiting(given: InputFile[], beside: InputFile[]): Promise<Session | Refusal> {
    const joined = waiting.length > 0 ? await tryFiles([...waiting, ...given]) : undefined;
    if (joined instanceof Session) {
        return joined;
    }
    const alone = await tryFiles([...beside, ...given]);
    return joined && !(alone instanceof Session) && alone.isForeign ? joined : alone;
}

async function open(given: InputFile[], beside: InputFile[] = []): Promise<boolean> {
    const opening = ++latestOpening;
    const shown = theViewer();
    const outcome = await tryWithWaiting(given, beside);
    if (opening !== latestOpening) {
        if (outcome instanceof Session) {
            outcome.close();
        }
        return false;
    }
    if (!(outcome instanceof Session)) {
        waiting = outcome.waiting ?? [];
        complain(outcome.waiting ? `${outcome.message} Drop that file here too.` : outcome.message);
        return false;
    }
    waiting = [];
    outcome.replays.flatMap(({ levelFiles }) => levelFiles).forEach(keepLevel);
    complain(undefined);
    shown.open(outcome);
    return true;
}

function keepLevel(level: InputFile): void {
    if (!levels.some((kept) => haveSameBytes(kept, level))) {
        levels.push(level);
    }
}

function attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) => complain(`The viewer cannot do that here. ${String(error)}`));
}

async function openPicked(picked: File[], compares: boolean): Promise<void> {
    const read = async (file: File) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
    if (picked.length > 0) {
        await open(await Promise.all(picked.map(read)), compares ? viewer?.session?.replays[0].files : []);
    }
}

function pick(compares: boolean): void {
    const picker = byId<HTMLInputElement>("picker");
    picker.value = "";
    picker.onchange = () => attempt(openPicked([...(picker.files ?? [])], compares));
    picker.click();
}

function acceptDrops(): void {
    const overlay = byId("drop");
    addEventListener("dragover", (event) => {
        if (event.dataTransfer?.types.includes("Files")) {
            event.preventDefault();
            overlay.hidden = false;
            [...overlay.children].forEach((zone) => zone.classList.toggle("over", zone === event.target));
        }
    });
    overlay.ondragleave = (event) => (overlay.hidden = !overlay.contains(event.relatedTarget as Node | null));
    addEventListener("drop", (event) => {
        event.preventDefault();
        overlay.hidden = true;
        attempt(openPicked([...(event.dataTransfer?.files ?? [])], event.target === byId("drop-compare")));
    });
}

function offerSamples(): void {
    const buttons = OFFERS.map(({ files, title, about }) => {
        const found = samples.filter(({ name }) => files.includes(name));
        const show = () => attempt(open(found).then((isOpen) => isOpen && viewer?.play()));
        return found.length === files.length && button([make("b", title), make("span", about)], show);
    });
    fill(byId("samples"), ...buttons);
}

byId("open").onclick = byId("choose").onclick = () => pick(false);
byId("compare").onclick = () => pick(true);
byId("close").onclick = () => viewer?.open(undefined);
byId("help").onclick = () => byId<HTMLDialogElement>("about").showModal();
byId("dismiss").onclick = () => {
    waiting = [];
    complain(undefined);
};
// A button or a list that was clicked would keep the focus, and so take the space bar.
addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element) {
        target.closest("button")?.blur();
    }
});
for (const list of document.querySelectorAll("select")) {
    list.onpointerdown = () => list.addEventListener("change", () => list.blur(), { once: true });
}
acceptDrops();
offerSamples();
