"""Opens a report in headless Chromium and uses it. Usage: browse.py PAGE KERNELS TEXT_ON_THE_PAGE"""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

PROBE = """<script>
const rows = () => [...document.querySelectorAll("#kernels tbody tr")];
const heading = [...document.querySelectorAll("#kernels thead th")].find((th) => th.textContent == "flops");
const sorted = () => {
  heading.firstChild.click();
  return rows().map((row) => Number(row.cells[heading.cellIndex].textContent.replaceAll(",", "")));
};
const found = {down: sorted(), up: sorted(), scripts: document.scripts.length};
const link = rows()[0].querySelector("a");
link.click();
found.opened = document.querySelector(link.hash).open;
found.points = document.querySelectorAll("svg circle > title").length;
found.external = document.querySelectorAll("[src], link, [href]:not([href^='#'])").length;
found.code = [...document.querySelectorAll(".code")].map((cell) => cell.textContent).join();
found.fits = document.documentElement.scrollWidth <= innerWidth;
document.title = JSON.stringify(found);
</script>"""

page, kernels, text = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
probed = page.with_name("probed.html").resolve()
probed.write_bytes(page.read_bytes() + PROBE.encode())
offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
browser = ["chromium", "--headless", "--no-sandbox", "--user-data-dir=chromium", "--log-level=3", *offline]
dom = subprocess.check_output([*browser, "--dump-dom", probed.as_uri()], encoding="utf-8", timeout=120)
found = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.DOTALL)[1]))

assert len(set(found["down"])) == found["points"] == kernels, found
assert found["down"] == sorted(found["down"], reverse=True) == found["up"][::-1]
assert found["scripts"] == 2 and found["external"] == 0
assert found["opened"] and found["fits"]
assert text in found["code"]
