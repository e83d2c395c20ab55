// What <cpol-playground> fetches once it is near: the wasm's bindings, and the address of its files.
export { default as init, mount } from "./cpol-element.js";

export const folder: URL = new URL("./", import.meta.url);
