// Put in the page itself where a study opens straight onto a trial. On a first visit it asks for the session and the
// first clip while the modules are still on their way; api.js takes the requests over.
{
  const { key, start_url: start } = JSON.parse(document.getElementById("study").textContent);
  const ask = (url, options) => {
    const limit = new AbortController();
    const reply = fetch(url, { ...options, signal: limit.signal });
    (window.earlyRequests ??= new Map()).set(url, { limit, reply });
    return reply;
  };
  const begin = async () => {
    if (history.state || Object.keys(localStorage).some((name) => name.includes(key))) return;
    const { trials, parts } = await (await ask(start, { method: "POST" })).clone().json();
    await Promise.all((parts[0].familiarisation.length ? [] : trials[0].audio).map((url) => ask(url)));
  };
  begin().catch(() => {}); // the modules meet the same failure, and deal with it
}
