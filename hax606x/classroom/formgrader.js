// Nos retouches aux pages de Formgrader, écrites pour nbgrader 0.9.6.

// Les noms se voient. Les totaux, qui ne sont pas la note, et les liens morts, non.
const style = $("<style>").text(`
  .name-shown { display: inline }
  .name-hidden, .nav-stacked, .help,
  .breadcrumb > li:nth-child(-n+2), .breadcrumb > li:nth-child(3)::before,
  .dataTable tr > :is(:nth-child(n+3):nth-child(-n+6), :nth-child(8)) { display: none }
  .cell { scroll-margin: 60px }
  .is-lower .nbgrader-label::after {
    content: " ✓ Test réussi : videz la case pour lui rendre tous ses points"; color: yellow }
  .input_area pre { white-space: pre-wrap }
  .rendered_html :is(td, th) { padding: 2px 8px }
  #keys { position: fixed; inset: auto 0 0; z-index: 9; padding: 4px; background: #eee }
`);
$(() => {
  style.appendTo("head");
  $("#toggle_names").text("Hide All Names");
});
linkTo = () => () => {};

if (window.FormGrader) {
  // Un enregistrement survit à la page qui le lance, et son échec se voit.
  let saved = Promise.resolve(true);
  const ajax = Backbone.ajax;
  Backbone.ajax = (request) => {
    if (request.type !== "PUT") return ajax(request);
    const headers = { "X-CSRFToken": getCookie("_xsrf") };
    const options = { method: "PUT", body: request.data, headers, keepalive: true };
    const done = fetch(request.url, options)
      .then((response) => (response.ok ? response.json() : Promise.reject()))
      .then((fields) => { request.success(fields); return true; })
      .catch(() => alert("Votre dernière saisie N'EST PAS enregistrée. Relancez " +
        "« hax606x formgrader », puis rechargez cette page."));
    saved = Promise.all([saved, done]).then((results) => results.every(Boolean));
  };
  addEventListener("beforeunload", () => document.activeElement.blur());

  // Une case n'a qu'un champ, de texte : un champ numérique change sous la molette.
  const render = GradeUI.prototype.render;
  Object.assign(GradeUI.prototype, {
    render() {
      render.call(this);
      const { manual_score, auto_score, extra_credit } = this.model.attributes;
      if (extra_credit) this.$score.val((manual_score ?? auto_score) + extra_credit);
      const isLower = manual_score !== null && manual_score < auto_score;
      this.$el.toggleClass("is-lower", isLower);
    },
    save() {
      const typed = this.$score.val().trim().replace(",", ".");
      const maximum = this.model.get("max_score");
      const isValid = /^(\d*\.?\d+)?$/.test(typed) && typed <= maximum;
      if (isValid) this.give(typed ? Number(typed) : null);
      this.render();
      if (!isValid) alert(`Saisie ignorée : tapez de 0 à ${maximum}, comme 0,25.`);
      return isValid;
    },
    give(points) { this.model.save({ manual_score: points, extra_credit: null }); },
    assignFullCredit() { this.give(this.model.get("max_score")); this.$score.focus(); },
    assignNoCredit() { this.give(0); this.$score.focus(); },
  });

  // D'une copie à l'autre, on reste sur la même case, avec le travail au-dessus d'elle.
  const go = async (direction) => {
    document.activeElement.blur();
    document.body.inert = true; // une frappe hâtive n'ira pas à la copie que l'on quitte
    const address = `${base_url}/submissions/${submission_id}/${direction}`;
    if (await saved) location = address + location.hash;
    else document.body.inert = false;
  };
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  const showBox = (field) => field.closest(".cell")[0]?.scrollIntoView(false);
  Object.assign(FormGrader.prototype, {
    nextAssignment: () => go("next"),
    prevAssignment: () => go("prev"),
    configureScrolling() {
      this.last_selected = $(".tabbable").first();
      $(".score, .comment").focus((event) => {
        this.last_selected = $(event.target);
        const box = this.last_selected.closest(".nbgrader_cell").find(".score")[0];
        history.replaceState(null, "", `#case=${box.id}`);
        showBox(this.last_selected);
      });
      this.comments.once("sync", () => $(".comment").prop("disabled", false)
        .attr("placeholder", "Commentaire, rendu tel quel à l'étudiant"));
      this.grades.once("sync", () => {
        $(".score").prop("disabled", false);
        $(".score").filter((_, box) => location.hash === `#case=${box.id}`).focus().select();
        window.MathJax?.Hub?.Queue(() => showBox(this.last_selected));
      });
    },
  });

  const zeroTheRest = () => {
    const left = formgrader.grade_uis.filter(({ model }) =>
      model.get("needs_manual_grade") && model.get("manual_score") === null);
    const names = left.map(({ model }) => model.get("name")).join(", ")
      .replace("nom-du-fichier", "et nom-du-fichier, CE QUI RETIRE UN POINT");
    if (left.length && confirm(`Mettre 0 à ${names} ?`)) left.forEach((ui) => ui.give(0));
  };

  $(() => {
    $(".extra-credit").parent().remove();
    $(".score, .comment").prop("disabled", true); // jusqu'à ce qu'elles soient chargées
    $(".score").attr({ type: "text", autocomplete: "off" }).keydown((event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      const ui = formgrader.grade_uis.find((ui) => ui.$score[0] === event.target);
      if (ui.save()) go(event.shiftKey ? "prev" : "next");
    });
    $("li.next a").click(() => { go("next"); return false; });
    $("li.previous a").click(() => { go("prev"); return false; });
    $("<div id='keys' class='text-center'>").appendTo("body")
      .text("Entrée : même case, copie suivante · Maj+Entrée : copie précédente · " +
        "Tab : champ suivant · ")
      .append($("<button>").text("0 aux cases restantes").click(zeroTheRest));
  });
}
