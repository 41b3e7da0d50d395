// Finds the files that a person drops or chooses, and tells upload.js of them by events on its form.
(() => {
  const PASSED_OVER = /(^|\/)(\.|~\$|(__MACOSX|thumbs\.db|desktop\.ini)(\/|$))/i;
  const form = document.getElementById("upload");
  const tell = (type, detail) => form.dispatchEvent(new CustomEvent(type, { detail }));
  const offer = (found) => tell("picked", found.filter(({ path }) => !path.includes("/") || !PASSED_OVER.test(path)));

  async function gather(entry, found) {
    const path = entry.fullPath.slice(1);
    try {
      if (entry.isFile) return found.push({ file: await new Promise((...ends) => entry.file(...ends)), path });
      const reader = entry.createReader();
      for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
        for (const child of batch) if (!PASSED_OVER.test(child.name)) await gather(child, found);
      }
    } catch {
      tell("unopened", path);
    }
  }

  for (const button of form.querySelectorAll("[data-picks]")) {
    const input = document.getElementById(button.dataset.picks);
    button.addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      offer([...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
      input.value = "";
    });
  }

  // The whole window takes a drop: a near miss would otherwise replace the page with the PDF.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("dragging");
    // The browser empties the list at the first await.
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
    const found = [];
    for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
      if (entry) await gather(entry, found);
      else found.push({ file, path: file.name });
    }
    if (items.length) offer(found);
  });
})();
