// Says when a background request fails, until one succeeds.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const notice = document.getElementById("request-error");
  if (detail.successful) notice.hidden = true;
});

for (const [event, kind] of [["htmx:sendError", "network"], ["htmx:responseError", "server"]]) {
  document.addEventListener(event, () => {
    const notice = document.getElementById("request-error");
    notice.textContent = notice.dataset[kind];
    notice.hidden = false;
  });
}
