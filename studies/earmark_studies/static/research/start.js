// The admin's theme loads plain scripts, so this one loads the modules.
document.addEventListener("DOMContentLoaded", () => {
  for (const name of ["live", "upload", "player", "forms"]) import(`./${name}.js`);
});
