// Finding and making elements. Text from files only ever becomes text nodes.

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
    const found = document.getElementById(id);
    if (!found) {
        throw new Error(`the page has no #${id}`);
    }
    return found as Type;
}

export type Child = Node | string | false | undefined;

/** The selector is a tag and its classes, such as "div.card". */
export function make(selector: string, ...children: Child[]): HTMLElement {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    fill(element, ...children);
    return element;
}

export function fill(element: HTMLElement, ...children: Child[]): void {
    element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function button(label: Child | Child[], act: () => void): HTMLElement {
    const element = make("button", ...[label].flat());
    element.onclick = act;
    return element;
}

export function isPressed(id: string): boolean {
    return byId(id).getAttribute("aria-pressed") === "true";
}

export function makeToggle(id: string, changed: () => void): void {
    byId(id).onclick = () => {
        byId(id).setAttribute("aria-pressed", String(!isPressed(id)));
        changed();
    };
}

export function counted(count: number, noun: string): string {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
