// The fields of the chosen body, its shapes and its character, with the other replay's where they differ.
import type { Body, FieldValue, Inspection } from "../protocol.ts";
import { byId, fill, make } from "./dom.ts";

type Entry = Inspection["records"][number];

const LEADING = ["type", "kind", "position", "angle", "rotation", "velocity", "angular_velocity", "mass", "awake"];
const LISTED_RECORDS = 12;
const WORDS: Partial<Record<string, string[]>> = {
    "bodies.type": ["static", "kinematic", "dynamic"],
    "shapes.kind": "none,ball,capsule,box,hull,chain,cylinder,mesh,height field,bitmask,voxels,distance field".split(
        ",",
    ),
};

/** A vector or a list is one row, and a group is a row for each member. */
function rowsOf(fields: Record<string, FieldValue>, prefix = ""): [string, string[]][] {
    return Object.entries(fields).flatMap(([name, value]): [string, string[]][] => {
        if (typeof value === "string") {
            return [[prefix + name, [value]]];
        }
        if (Array.isArray(value) || "x" in value) {
            return [[prefix + name, Object.values(value).filter((element) => typeof element === "string")]];
        }
        return rowsOf(value, `${prefix}${name}.`);
    });
}

function rank(name: string): number {
    return LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length;
}

function tableOf(ours: Entry, theirs: Entry | undefined): HTMLElement {
    const others = new Map(theirs ? rowsOf(theirs.fields) : []);
    const rows = rowsOf(ours.fields).sort(([a], [b]) => rank(a) - rank(b));
    return make(
        "table",
        ...rows.map(([name, values]) => {
            const words = WORDS[`${ours.table}.${name}`];
            const spans = (texts: string[]) =>
                texts.flatMap((text) => [make("span", words?.[Number(text)] ?? text), " "]);
            const other = others.get(name) ?? values;
            const differs = other.join() !== values.join();
            return make(
                "tr",
                make("th", name),
                make("td", ...spans(values), differs && make("div.theirs", ...spans(other))),
            );
        }),
    );
}

export function showInspection(body: Body | undefined, inspections: Inspection[] = []): void {
    const present = inspections.filter(({ records }) => records.length > 0);
    const [ours, theirs] = [present.at(0), present.at(1)];
    byId("follow").hidden = !body;
    byId("body-name").textContent = body ? (ours?.name ?? `Body ${body.index}`) : "No body chosen";
    if (!ours) {
        fill(byId("fields"), make("p", body ? "It does not exist at this tick." : "Click one to see its fields."));
        return;
    }
    const sections = ours.records.slice(0, LISTED_RECORDS).flatMap((entry) => {
        const twin = theirs?.records.find(({ table, index }) => table === entry.table && index === entry.index);
        return [make("h4", `${entry.table}[${entry.index}]`), tableOf(entry, twin)];
    });
    const unlisted = ours.records.length - LISTED_RECORDS;
    fill(
        byId("fields"),
        present.length < inspections.length &&
            make("p", `Only the ${ours === inspections[0] ? "first" : "second"} replay has it.`),
        ...sections,
        unlisted > 0 && make("p", `and ${unlisted} more`),
    );
}

/** Scrolls to the fields if the cards above leave little of them in view. */
export function revealInspection(): void {
    if (byId("inspector").getBoundingClientRect().top > innerHeight / 2) {
        byId("inspector").scrollIntoView({ block: "start" });
    }
}
