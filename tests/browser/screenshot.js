// Remakes docs/images/report.png from target/logdoc.html.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CORPUS, launch, load, open } from "./driver.js";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
await load(page);
await open(page, join(CORPUS, "visible-devices-out-of-range.log"));
await page.screenshot({ path: fileURLToPath(new URL("../../docs/images/report.png", import.meta.url)) });
await browser.close();
