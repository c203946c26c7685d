// A bookmark holds the token of an earlier run. The page of this run has left its own.
const link = new URL(location);
const current = localStorage.getItem("token");
if (current && current !== link.searchParams.get("token")) {
  link.searchParams.set("token", current);
  location.replace(link);
}
