// The cards that say whether each replay's hashes match, and where two replays first differ.
import type { Body, Comparison, Difference, Fact, Opened, Place, Report, Verdict, View } from "../protocol.ts";
import { button, byId, counted, fill, make } from "./dom.ts";
import type { Session } from "./session.ts";

const LISTED_DIFFERENCES = 5;

interface Wording {
    look: string;
    status: string;
    detail?: string;
}

function placeName({ level, tick }: Place, levelCount: number): string {
    return levelCount > 1 ? `tick ${tick} of level ${level}` : `tick ${tick}`;
}

function wordMatch(replay: Opened, { ticks, place, hash }: Verdict): Wording {
    if (replay.kind === "snapshot") {
        const detail = `Tick ${place.tick} has the hash ${hash}. No other tick is recorded.`;
        return { look: "matches", status: "✓ The snapshot is sound", detail };
    }
    const detail = `${counted(ticks, "tick")} simulated again, to the hash ${hash}.`;
    if (!replay.hasEndMark) {
        const status = `The file is cut short at ${placeName(place, replay.levels.length)}`;
        return { look: "unfinished", status, detail: `The hashes match that far: ${detail}` };
    }
    return { look: "matches", status: "✓ The hashes match", detail };
}

function wordVerdict(replay: Opened, verdict: Verdict | undefined): Wording {
    if (!verdict || verdict.state === "checking") {
        const total = replay.levels.reduce((sum, { first, last }) => sum + last - first, 0);
        return {
            look: "checking",
            status: "Checking…",
            detail: `${verdict?.ticks ?? 0} of ${counted(total, "tick")} match so far.`,
        };
    }
    if (verdict.state === "matches") {
        return wordMatch(replay, verdict);
    }
    const where = placeName(verdict.place, replay.levels.length);
    const status =
        verdict.state === "diverged" ? `✗ The hashes stop matching at ${where}` : `✗ It cannot go on at ${where}`;
    const cause = verdict.reason?.replace(/^(level \d+: )?(diverged )?at tick \d+: /, "") ?? "";
    return { look: verdict.state, status, detail: `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.` };
}

function chips(facts: Fact[]): HTMLElement[] {
    return facts.map(({ name, value }) => make("span", `${name} `, make("b", value)));
}

/** Makes a card for each replay, for the other functions to fill. */
export function beginVerdicts({ replays }: Session, swap: () => void): void {
    const cards = replays.map((replay, index) =>
        make(
            index === 0 ? "div.card" : "div.card.is-ghost",
            make(
                "div.title",
                make("h3", replay.name),
                make("span", `${replay.dimensions}D ${replay.kind}`),
                index > 0 && button("Swap", swap),
            ),
            make("div.verdict"),
            make("div.facts", ...chips(replay.facts)),
            make("div.facts.result"),
            replay.notes.length > 0 &&
                make(
                    "details",
                    make("summary", "Notes, which nothing proves"),
                    make("div.facts", ...chips(replay.notes)),
                ),
        ),
    );
    fill(byId("verdicts"), ...cards);
}

export function showVerdicts({ replays, report }: Session): void {
    document.querySelectorAll<HTMLElement>(".verdict").forEach((element, index) => {
        const { look, status, detail } = wordVerdict(replays[index], report?.verdicts[index]);
        element.className = `verdict ${look}`;
        fill(element, make("div.status", status), make("p", detail));
    });
}

export function showResults(views: View[]): void {
    document
        .querySelectorAll<HTMLElement>(".result")
        .forEach((element, index) => fill(element, ...chips(views[index].result)));
}

/** The body that is most to blame. */
export function firstBody(comparison: Comparison | undefined): Body | undefined {
    return comparison?.differences.find((difference) => difference.body)?.body;
}

function listDifferences({ count, differences }: Comparison): HTMLElement[] {
    // Bodies say more than the clock or contacts do.
    const listed = [...differences].sort((a, b) => Number(!a.body) - Number(!b.body)).slice(0, LISTED_DIFFERENCES);
    const row = ({ path, a, b, body }: Difference) =>
        make(
            "div.pair",
            make("div", body?.name ? `${path} (${body.name})` : path),
            make("div", a, " ", make("span.theirs", b)),
        );
    return [...listed.map(row), ...(count > listed.length ? [make("p", `and ${count - listed.length} more`)] : [])];
}

function wordSameness({ verdicts, compared }: Report): [string, string] {
    if (verdicts.some((verdict) => verdict.state === "checking")) {
        return ["Comparing…", `${counted(compared, "state")} compared so far.`];
    }
    return compared === 0
        ? ["Nothing to compare", "They have no tick in common."]
        : ["No difference", `They are the same in the ${counted(compared, "state")} that both reach.`];
}

export function showDifference({ replays, report, levelCount }: Session, goThere: () => void): void {
    const card = byId("difference");
    const first = report?.firstDifference;
    card.hidden = replays.length < 2 || !report;
    if (card.hidden || !report) {
        card.replaceChildren();
    } else if (!first) {
        const [title, detail] = wordSameness(report);
        card.classList.toggle("same", title === "No difference");
        fill(card, make("div.title", make("h3", title)), make("p", detail));
    } else if (!card.querySelector("button")) {
        card.classList.remove("same");
        const title = make("h3", `First difference at ${placeName(first, levelCount)}`);
        fill(card, make("div.title", title, button("Go", goThere)), ...listDifferences(first), make("p.now"));
    }
}

export function showPresentDifference(comparison: Comparison | undefined): void {
    const line = byId("difference").querySelector(".now");
    if (line) {
        line.textContent = comparison ? `At this tick: ${counted(comparison.count, "difference")}.` : "";
    }
}
