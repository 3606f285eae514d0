export { colourClass, renderEntities, STYLES, type FragmentOptions } from "./html.ts";
export type { Marked } from "./markup.ts";
export { renderPage, type PageOptions, type Passage } from "./page.ts";
