// A stand-in behind TLS, with a certificate that is made for the test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { after, test } from "node:test";
import { createServer } from "node:tls";
import { IS_TOO_NEW } from "./behaviour.js";
import { Bot, newFolder, onlyComment, scene } from "./logdoc.js";
import { fenced, TOO_NEW } from "./reports.js";
import { GitLab } from "./services/gitlab.js";

function newCertificate() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(newFolder(), name));
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in -days 2";
  const uses = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
  execFileSync("openssl", [...`${kind} ${uses}`.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  return { key, cert };
}

const { key, cert } = newCertificate();

/**
 * Has the bot answer a new report through TLS.
 * @param {GitLab} gitlab
 * @param {Bot} bot
 */
async function answerSecurely(gitlab, bot) {
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
    pipeline(socket, connect(Number(new URL(gitlab.url).port), "127.0.0.1"), socket, () => {}),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close());
  const url = `https://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const { name, body, thread } = await gitlab.open(fenced(TOO_NEW));
  return { thread, ...(await bot.run(["--url", url, "--event", name, "--payload", "-"], body)) };
}

test("a service is answered over HTTPS", () =>
  scene(new GitLab(), Bot, { env: { SSL_CERT_FILE: cert } }, async (gitlab, bot) => {
    const { thread, status, stderr } = await answerSecurely(gitlab, bot);
    assert.equal(status, 0, stderr);
    await onlyComment(gitlab, thread, IS_TOO_NEW);
  }));

test("a certificate that is not trusted gets no request", () =>
  scene(new GitLab(), Bot, { env: { SSL_CERT_FILE: newCertificate().cert } }, async (gitlab, bot) => {
    const { status, stderr } = await answerSecurely(gitlab, bot);
    assert.equal(status, 2);
    assert.match(stderr, /certificate/);
    assert.deepEqual(gitlab.sites.front.requests, []);
  }));
