// Sends each file in a request of its own, a few at a time, so that one failure costs one file.
(() => {
  const AT_ONCE = 3;
  const byId = (id) => document.getElementById(id);
  const form = byId("upload");
  const texts = form.dataset;
  const waiting = [];
  const counts = { all: 0, sent: 0, failed: 0, sending: 0, unpacking: 0 };
  const number = new Intl.NumberFormat(document.documentElement.lang).format;
  const isZip = (file) => /\.zip$/i.test(file.name);
  const pause = () => new Promise((resolve) => setTimeout(resolve, 1000));
  let messages = Promise.resolve();

  function addRow(name) {
    const row = byId("sending").content.firstElementChild.cloneNode(true);
    row.querySelector(".file").textContent = name;
    byId("newest").after(row);
    byId("results").hidden = false;
    return row;
  }

  function addCard() {
    const card = Object.assign(document.createElement("section"), { className: "card stack" });
    form.after(card);
    return card;
  }

  function fail(row, message, retry) {
    counts.failed++;
    Object.assign(row.querySelector(".notice"), { textContent: message, hidden: false });
    row.querySelector("progress").hidden = true;
    byId("newest").before(row); // Failures stay on top, where a thousand rows cannot bury them.
    if (!retry) return;
    const onclick = () => {
      counts.failed--;
      row.remove();
      retry();
    };
    Object.assign(row.querySelector("button"), { hidden: false, onclick });
  }

  function refuse(name, message) {
    counts.all++;
    fail(addRow(name), message);
    advance();
  }

  function advance() {
    while (counts.sending < AT_ONCE && waiting.length) send(waiting.shift());
    byId("sent").textContent = `${number(counts.sent)} / ${number(counts.all)}`;
    byId("failed").textContent = number(counts.failed);
    byId("failures").hidden = !counts.failed;
    byId("summary").hidden = true;
  }

  function summarise() {
    const results = byId("results");
    const busy = counts.sending || counts.unpacking || results.querySelector("[data-pending]");
    if (busy || !counts.all || !byId("summary").hidden) return;
    const tally = new Map();
    for (const badge of results.querySelectorAll("td > .badge")) {
      const status = badge.textContent.trim();
      tally.set(status, (tally.get(status) ?? 0) + 1);
    }
    tally.set(texts.duplicates, results.querySelectorAll(".remark").length).set(texts.notSent, counts.failed);
    const parts = [...tally].filter(([, count]) => count).map(([what, count]) => `${what}: ${number(count)}`);
    Object.assign(byId("summary"), { textContent: `${texts.finished} ${parts.join(" · ")}`, hidden: false });
  }

  // Resolves with the answer's text. Rejects with a message, and whether trying again may help.
  function ask(url, fields, progress) {
    const request = new XMLHttpRequest();
    request.open(fields ? "POST" : "GET", url);
    request.setRequestHeader("HX-Request", "true"); // Asks for 401 instead of the sign-in page.
    const data = new FormData();
    for (const [name, values] of Object.entries(fields ?? {})) for (const one of [values].flat()) data.append(name, one);
    // Signing in again changes the token, so the page's own may be out of date.
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
    if (token) data.set("csrfmiddlewaretoken", token[1]);
    if (progress) request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / (total || 1));
    return new Promise((resolve, reject) => {
      request.onloadend = () => {
        const { status, responseText } = request;
        if (status === 200) return resolve(responseText);
        const explained = request.getResponseHeader("Content-Type")?.startsWith("text/plain") && responseText;
        const known = { 0: texts.network, 401: texts.signedOut }[status];
        const message = known ?? (explained || (status === 413 ? texts.tooLarge : texts.server));
        reject({ message, final: [404, 409, 413, 422].includes(status) });
      };
      request.send(fields ? data : null);
    });
  }

  async function send(item) {
    const row = addRow(item.path);
    const zip = isZip(item.file);
    counts.sending++;
    try {
      // Asking for a file's size blocks the page while the disk answers, so each waits for its turn.
      if (item.file.size > Number(zip ? texts.mostZipBytes : texts.mostBytes)) {
        throw { message: zip ? texts.zipTooLarge : texts.tooLarge, final: true };
      }
      const fields = { ...item.fields, file: item.file };
      const answer = await ask(zip ? texts.zipUrl : form.action, fields, row.querySelector("progress"));
      if (zip) {
        counts.all--; // Its entries are counted instead.
        row.remove();
        follow(JSON.parse(answer).url);
      } else {
        counts.sent++;
        show(row, answer);
      }
    } catch ({ message, final }) {
      const retry = () => {
        waiting.push(item);
        advance();
      };
      fail(row, message, !final && retry);
    }
    counts.sending--;
    advance();
  }

  function queue({ file, path }, fields) {
    if (fields.refusal) return refuse(path, fields.refusal);
    counts.all++;
    waiting.push({ file, path, fields: { ...fields, source_path: path.includes("/") ? path : "" } });
    advance();
  }

  function show(row, html) {
    row.innerHTML = html;
    const url = row.querySelector("[data-attachments]")?.dataset.attachments;
    if (!url) return;
    counts.unpacking++;
    messages = messages.then(() => followMessage(url)).finally(() => counts.unpacking--);
  }

  // Shows a message's attachments once they exist. Messages take turns, so a thousand ask no more than one.
  async function followMessage(url) {
    for (;;) {
      const message = await ask(url).then(JSON.parse, (problem) => problem);
      if (message.final) return;
      if (message.rows) {
        for (const { html, path, refusal } of message.rows) {
          counts.all++;
          if (html) addRow("").innerHTML = html;
          else fail(addRow(path), refusal);
        }
        counts.sent += message.rows.filter(({ html }) => html).length;
        return advance();
      }
      await pause();
    }
  }

  // Shows a ZIP's entries as the server unpacks them.
  async function follow(url) {
    const card = addCard();
    card.onclick = ({ target }) => {
      if (target.dataset.answer) ask(url, { answer: target.dataset.answer }).catch(({ message }) => alert(message));
    };
    let [after, counted, shown] = [0, 0, ""];
    counts.unpacking++;
    for (;;) {
      const run = await ask(`${url}?after=${after}`).then(JSON.parse, (problem) => problem);
      if (run.final) break;
      if (run.rows) {
        if (run.card !== shown) card.innerHTML = shown = run.card;
        for (const { html, path, refusal } of run.rows) {
          if (html) show(addRow(""), html);
          else fail(addRow(path), refusal);
        }
        after += run.rows.length;
        const expected = { waiting: 0, failed: after }[run.state] ?? run.total;
        counts.all += expected - counted;
        counts.sent += run.rows.filter(({ html }) => html).length;
        counted = expected;
        advance();
        if (run.rows.length) continue;
        if (["done", "failed"].includes(run.state)) break;
      }
      await pause();
    }
    counts.unpacking--;
  }

  // Takes all that one drop or one choice brought, as {file, path}.
  async function take(found) {
    const brought = found.map(({ file }) => file).filter(({ name }) => texts.manifests.split(" ").includes(name.toLowerCase()));
    const files = found.filter(({ file }) => !brought.includes(file));
    if (!files.length) {
      if (brought.length !== 1) return refuse("", texts.nothing);
      const chosen = new DataTransfer(); // A manifest by itself describes the files that come next.
      chosen.items.add(brought[0]);
      byId("manifest").files = chosen.files;
      return;
    }
    const fields = Object.fromEntries(new FormData(form));
    const manifest = byId("manifest").files.length ? [...byId("manifest").files] : brought;
    for (const item of files) if (isZip(item.file)) queue(item, { ...fields, manifest });
    const loose = files.filter(({ file }) => !isZip(file));
    if (loose.length && (manifest.length || fields.teach)) await takePlanned(loose, fields, manifest);
    else for (const item of loose) queue(item, fields);
  }

  async function takePlanned(items, fields, manifest) {
    const file = new Blob([items.map(({ path }) => path.replaceAll("\n", " ")).join("\n")]);
    const card = addCard();
    const plan = await ask(texts.planUrl, { ...fields, file, manifest }).then(JSON.parse, (problem) => problem);
    if (!plan.files) {
      const textContent = `${plan.message} ${texts.noneSent}`;
      card.append(Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent }));
      return;
    }
    card.innerHTML = plan.card;
    if (fields.teach) {
      card.querySelector("[data-answer]").focus();
      const answer = await new Promise((resolve) => {
        card.onclick = ({ target }) => target.dataset.answer && resolve(target.dataset.answer);
      });
      card.remove();
      if (answer !== "start") return;
    }
    items.forEach((item, place) => queue(item, { ...fields, ...plan.files[place] }));
  }

  for (const button of document.querySelectorAll("[data-follow]")) {
    button.addEventListener("click", () => {
      button.disabled = true;
      follow(button.dataset.follow);
    });
  }
  form.addEventListener("picked", ({ detail }) => take(detail));
  // On a phone the results lie below the screen's edge.
  byId("photo").addEventListener("change", () => setTimeout(() => byId("results").scrollIntoView({ block: "center" })));
  form.addEventListener("unopened", ({ detail }) => refuse(detail, texts.folder));
  form.addEventListener("submit", (event) => event.preventDefault());
  setInterval(summarise, 500);

  window.addEventListener("beforeunload", (event) => {
    if (counts.sending) event.preventDefault();
  });
})();
