// What <cpol-playground> fetches in place of its engine once a scenario turns out to have requests.
export { default as init, mount } from "./cpol-requests.js";

export const styles: CSSStyleSheet = new CSSStyleSheet();
styles.replaceSync(PARTING_STYLES);
