// The Print button of a disposal paper.
document.getElementById("print").addEventListener("click", () => window.print());
