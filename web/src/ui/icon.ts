import { createElement, type IconNode } from "lucide";
import { el } from "./dom.ts";

export function icon(picture: IconNode): SVGElement {
  return createElement(picture, { class: "icon", "aria-hidden": "true" });
}

/** Makes a button that shows only a picture, and tells its name to pointers and screen readers. */
export function iconButton(picture: IconNode, name: string, onclick?: () => void): HTMLButtonElement {
  return el("button", { type: "button", title: name, ariaLabel: name, onclick: onclick ?? null }, icon(picture));
}
