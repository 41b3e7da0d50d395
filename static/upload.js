// Sends each file in a request of its own, a few at a time, so that one failure costs one file.
(() => {
  const AT_ONCE = 3;
  const byId = (id) => document.getElementById(id);
  const form = byId("upload");
  const texts = form.dataset;
  const waiting = [];
  const counts = { all: 0, sent: 0, failed: 0, sending: 0 };

  function addRow(name) {
    const row = byId("sending").content.firstElementChild.cloneNode(true);
    row.querySelector(".file").textContent = name;
    byId("results").querySelector("thead").after(row);
    byId("results").hidden = false;
    counts.all++;
    return row;
  }

  function add(file, path) {
    const item = { row: addRow(file.name), data: new FormData(form) };
    item.data.set("file", file);
    item.data.set("source_path", path);
    item.row.querySelector("button").addEventListener("click", () => {
      counts.failed--;
      showProblem(item.row, "");
      waiting.push(item);
      advance();
    });
    if (file.size > Number(texts.mostBytes)) fail(item.row, texts.tooLarge, false);
    else waiting.push(item);
    advance();
  }

  function showProblem(row, message, canRetry = false) {
    Object.assign(row.querySelector(".notice"), { textContent: message, hidden: !message });
    Object.assign(row.querySelector("progress"), { value: 0, hidden: Boolean(message) });
    row.querySelector("button").hidden = !canRetry;
  }

  function fail(row, message, canRetry) {
    counts.failed++;
    showProblem(row, message, canRetry);
  }

  function advance() {
    while (counts.sending < AT_ONCE && waiting.length) send(waiting.shift());
    byId("sent").textContent = `${counts.sent} / ${counts.all}`;
    byId("failed").textContent = counts.failed;
    byId("failures").hidden = !counts.failed;
  }

  function problemOf(request) {
    const known = { 0: texts.network, 401: texts.signedOut, 413: texts.tooLarge }[request.status];
    const explained = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
    return known ?? (explained ? request.responseText : texts.server);
  }

  function send({ row, data }) {
    // Signing in again changes the token, so the page's own may be out of date.
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
    if (token) data.set("csrfmiddlewaretoken", token[1]);
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("HX-Request", "true"); // Asks for 401 instead of the sign-in page.
    request.upload.onprogress = ({ loaded, total }) => (row.querySelector("progress").value = loaded / (total || 1));
    request.onloadend = () => {
      counts.sending--;
      if (request.status === 200) {
        counts.sent++;
        row.innerHTML = request.responseText;
      } else {
        fail(row, problemOf(request), ![413, 422].includes(request.status));
      }
      advance();
    };
    counts.sending++;
    request.send(data);
  }

  async function addEntry(entry, nested = false) {
    try {
      if (entry.isFile) {
        add(await new Promise((...ends) => entry.file(...ends)), nested ? entry.fullPath.slice(1) : "");
        return;
      }
      const reader = entry.createReader();
      for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
        for (const child of batch) if (!child.name.startsWith(".")) await addEntry(child, true);
      }
    } catch {
      fail(addRow(entry.name), texts.folder, false);
      advance();
    }
  }

  byId("pick").addEventListener("click", () => byId("files").click());
  byId("files").addEventListener("change", ({ target }) => {
    for (const file of target.files) add(file, file.webkitRelativePath);
    target.value = "";
  });
  form.addEventListener("submit", (event) => event.preventDefault());

  // The whole window takes a drop: a near miss would otherwise replace the page with the PDF.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("dragging");
    for (const item of event.dataTransfer.items) {
      const entry = item.webkitGetAsEntry();
      if (entry) addEntry(entry);
      else if (item.kind === "file") add(item.getAsFile(), "");
    }
  });
  window.addEventListener("beforeunload", (event) => {
    if (counts.sending) event.preventDefault();
  });
})();
