// Sorts the kernel table by the clicked heading, and opens a kernel's section when it is linked to.
const table = document.getElementById("kernels");
table.tHead.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  const isText = heading.classList.contains("text");
  const wasAscending = heading.getAttribute("aria-sort") === "ascending";
  const ascending = heading.hasAttribute("aria-sort") ? !wasAscending : isText;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const key = (row) => row.cells[heading.cellIndex];
  const number = (row) => Number(key(row).dataset.value ?? -1);
  const order = (a, b) => isText ? key(a).textContent.localeCompare(key(b).textContent) : number(a) - number(b);
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((a, b) => ascending ? order(a, b) : order(b, a)));
});
table.tBodies[0].addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) document.querySelector(link.hash).open = true;
});
