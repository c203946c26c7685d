"""Times clicks in Chromium, until the page has settled: explorer.py STORE [STEP TO LEAVE OUT...]"""

import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import sync_playwright
from timing import SETPHRASE

# Measured in the page, so that the driver's own delays aren't counted.
CLICK = """async (node) => {
  const start = performance.now();
  node.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  do await new Promise(requestAnimationFrame); while (document.querySelector("[aria-busy]"));
  if (document.querySelector(".error")) throw new Error("It failed.");
  return performance.now() - start;
}"""
# A view, and what is clicked in it: each of the first few, or the same one again.
STEPS = {
    "a phrase": ("phrases", ".list tbody a", 20),
    "a column's heading": ("phrases", ".list thead a", 6),
    "a kind": ("phrases", ".list .chip", 6),
    "a bundle": ("bundles", ".list tbody a", 8),
    "a line's context": ("phrases?q=of+course", ".lines tbody a", 8),
    "a bar": ("phrases?q=of+course", ".plots svg a", 8),
    "a sketch's row": ("sketch?query=make&pos=VERB", ".list tbody a", 6),
    "a point of the map": ("map", ".plane a:has(.name)", 6),
    "the next page of `the *`, sorted": ("search?q=the+*&d.sort=right", "[aria-label^=Next]", 10),
    "the next page of `*`": ("search?q=*", "[aria-label^=Next]", 10),
}


def main(store: str, *left_out: str) -> None:
    command = [*SETPHRASE, "explore", store, "--no-browser", "--port", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            url, every = server.stdout.readline().strip(), []
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(600_000)
            print("| click | median, ms | slowest | opening its view, s |\n" + "| --- " * 4 + "|")
            for name, (view, selector, times) in STEPS.items():
                if name in left_out:
                    continue
                start = time.perf_counter()
                page.goto(f"{url}#/{view}")
                page.wait_for_selector(selector)
                page.wait_for_selector("[aria-busy]", state="detached")
                opening, targets = time.perf_counter() - start, page.locator(selector)
                own = [targets.nth(n % targets.count()).evaluate(CLICK) for n in range(times)]
                every += own
                print(f"| {name} | {statistics.median(own):.0f} | {max(own):.0f} | {opening:.1f} |")
            print(f"All {len(every)} clicks: a median of {statistics.median(every):.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
