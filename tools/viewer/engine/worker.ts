// A worker with an engine of its own. The page has two: one makes frames, and one checks.
import type { Answer, Request } from "../protocol.ts";
import { checkReplays } from "./check.ts";
import { Engine } from "./engine.ts";
import { Frames } from "./frames.ts";
import { openReplays } from "./replay.ts";

let frames: Frames | undefined;

function answer(message: Answer): void {
    postMessage(message);
}

async function serve(request: Request): Promise<void> {
    if (request.type === "frame") {
        if (frames) {
            answer({ type: "frame", frame: frames.make(request) });
        }
        return;
    }
    const replays = openReplays(await Engine.start(request.engine), request);
    if (!Array.isArray(replays)) {
        answer({ type: "refused", refusal: replays });
    } else if (request.type === "check") {
        checkReplays(replays, (report) => answer({ type: "report", report }));
    } else {
        frames = new Frames(replays);
        answer({ type: "opened", replays: replays.map((replay) => replay.info) });
    }
}

addEventListener("message", (event: MessageEvent<Request>) => {
    serve(event.data).catch((error: unknown) => answer({ type: "crashed", message: String(error) }));
});
