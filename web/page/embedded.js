// What `assemble.js` put into the page beside the script.

import { byId } from "./dom.js";

/** @type {import("./types").Embedded} */
export const embedded = JSON.parse(byId("embedded").textContent);
