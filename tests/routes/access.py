"""Who may reach each route: with GET, and with each other method that it serves. Enter a new route here."""

LEAD = {"lead"}
CURATE = LEAD | {"curator"}
REVIEW = LEAD | {"reviewer"}
DRAW = REVIEW | {"annotator"}
RESULTS = CURATE | REVIEW | {"viewer"}
CASES = RESULTS | DRAW
RATER = {"rater"}
# Named for the closed study. Another holds the role, and was named only for the open one.
ADJUDICATOR = {"adjudicator"}
# A curator, reviewer and annotator in one, confined to a site that holds none of the project's data.
ELSEWHERE = {"other site"}
ADMINISTRATOR = {"administrator"}
FOUNDERS = LEAD | ADMINISTRATOR | {"other project"}
SIGNED_IN = CASES | RATER | ADJUDICATOR | {"other adjudicator"} | ELSEWHERE | FOUNDERS
ANYONE = SIGNED_IN | {"nobody"}
NONE = set()

ACCESS = {}


def allow(names, get, others=None):
    """A page that only shows things answers a POST as it answers GET."""
    ACCESS.update(dict.fromkeys(names.split(), (get, get if others is None else others)))


allow("healthz account_login account_logout join mfa_authenticate socialaccount_login_cancelled", ANYONE)
allow("account_reset_password account_reset_password_from_key", ANYONE)
allow("account_inactive account_reset_password_done account_reset_password_from_key_done", ANYONE, NONE)
allow("openid_connect_login openid_connect_callback", NONE)  # until a provider is set up
allow("home reading adjudicating account account-details token-new", SIGNED_IN)
allow("account_change_password account_set_password account_reauthenticate", SIGNED_IN)
allow("mfa_reauthenticate mfa_activate_totp mfa_generate_recovery_codes", SIGNED_IN)
# Nobody here has a second step.
allow("mfa_deactivate_totp mfa_view_recovery_codes mfa_download_recovery_codes", NONE)
allow("mfa_index api-schema api-reading-next", SIGNED_IN, NONE)
allow("token-revoke", NONE, LEAD)  # whose token it is
allow("system system-accounts", ADMINISTRATOR)
allow("system-account", NONE, ADMINISTRATOR)

allow("project-new", FOUNDERS)
allow("api-projects", SIGNED_IN, FOUNDERS)
allow("people member audit settings label-new label-edit", LEAD)
allow("api-audit api-members", LEAD, NONE)
allow("api-invitations", LEAD)
allow("require-totp member-remove invitation-withdraw api-member api-invitation", NONE, LEAD)
allow("drawing-preset label-retire label-restore api-label job-cancel", NONE, LEAD)
allow("job-progress api-jobs", CASES, NONE)
allow("api-job", CASES, LEAD)
allow("api-sites", CASES | ELSEWHERE, CURATE)
allow("project-rename project-delete site-merge site-remove api-site-merge", LEAD)
allow("api-site-remove", NONE, LEAD)
allow("similar-names api-similar-names", CURATE | ELSEWHERE)
allow("api-project api-labels api-settings", CASES | ELSEWHERE, LEAD)

allow("project images cases patients cohort duplicates", CASES | ELSEWHERE)
allow("cutouts", CASES | ELSEWHERE, DRAW | ELSEWHERE)
allow("api-patients api-cases api-images api-duplicates", CASES | ELSEWHERE, NONE)
allow("patient case image", CASES)
allow("api-patient api-case api-image", CASES, CURATE)
allow("upload exports api-exports patient-new cases-edit patients-edit images-edit", CURATE | ELSEWHERE)
allow("outline-import api-outline-undo", CURATE)
allow("outline-imports", CURATE | ELSEWHERE)
allow("api-outline-imports", CURATE | ELSEWHERE, NONE)
allow("api-batches", CURATE | ELSEWHERE)
allow("api-past-imports", CURATE | ELSEWHERE, NONE)
allow("import import-undo api-import-undo", CURATE)
allow("api-past-import", CURATE, NONE)
allow("api-import-reopen", NONE, CURATE)
allow("patient-edit patient-erase case-new case-edit image-edit image-move sites site-edit", CURATE)
allow("batch outlines-batch archive-batch api-import api-import-outlines api-export", CURATE)
allow("batch-sheet batch-again batch-discard api-chunk duplicate-resolve export-delete", NONE, CURATE)
allow("image-remove api-patient-new api-case-new api-site", NONE, CURATE)
allow("api-import-archive api-import-preview api-import-sheet api-duplicate-resolve", NONE, CURATE)
allow("export-download image-original", CURATE, NONE)

allow("api-tile api-thumbnail api-preview api-cutout", CASES, NONE)
allow("api-regions api-changes api-revisions api-tasks api-comments", CASES, NONE)
allow("api-region api-border api-assist api-assist-prepare api-thread api-submit", NONE, DRAW)
allow("tissue api-tissue", CASES, DRAW | CURATE)
allow("api-tissue-overlay", CASES, NONE)
allow("slide-quality", CASES | ELSEWHERE, DRAW | CURATE | ELSEWHERE)
allow("api-slides", CASES | ELSEWHERE, NONE)
allow("api-tissue-find", NONE, DRAW | CURATE | ELSEWHERE)
allow("slides-edit", CURATE | ELSEWHERE)
allow("slides-limit", CURATE | REVIEW | ELSEWHERE)
allow("api-slides-limit", NONE, CURATE | REVIEW | ELSEWHERE)
allow("api-patches", NONE, CASES)
allow("api-agreement", CASES, REVIEW)
allow("api-take-back", NONE, {"annotator"})
allow("api-approve api-approve-loose api-return", NONE, REVIEW)
allow("queue", DRAW | ELSEWHERE)
allow("review review-progress review-tasks", REVIEW | ELSEWHERE)
allow("review-imported api-approve-imported", NONE, REVIEW | ELSEWHERE)
allow("review-assign review-settings", LEAD)
allow("review-move api-tasks-move api-tasks-withdraw", NONE, LEAD)
allow("api-queues", CASES | ELSEWHERE, LEAD)

allow("outliners outliner", RESULTS)
allow("api-outliners", RESULTS, CURATE)
allow("api-outliner", RESULTS, LEAD)
allow("outliner-new propose", CURATE)
allow("outliner-again api-outliner-rounds api-propose", NONE, CURATE)
allow("outliner-accept", LEAD)
allow("outliner-labels outliner-take-back outliner-delete api-accept-unseen", NONE, LEAD)
allow("proposals", DRAW | ELSEWHERE)
allow("proposal", CASES)
allow("api-proposals", CASES | ELSEWHERE, NONE)
allow("api-proposal", CASES, DRAW)

allow("experiments experiment experiment-sample experiments-compare experiments-tables search", RESULTS)
allow("experiment-curves experiment-focus experiment-scores", RESULTS, NONE)
allow("run run-sheet finding api-window api-finding-heat", RESULTS, NONE)
allow("api-heat-tiles api-heat-places api-finding-heat-tiles api-finding-heat-places", RESULTS, NONE)
allow("api-held-out api-heat api-run api-findings api-search api-evaluations api-locked-looks", RESULTS, NONE)
allow("api-experiment-results api-experiment-curves api-experiment-against", RESULTS, NONE)
allow("api-experiments api-experiment api-experiment-weights api-locks api-searches api-runs", RESULTS, LEAD)
allow("locked-patients model-use api-operating-points", RESULTS, LEAD)
allow("experiment-new search-new model-load predictions-import", LEAD)
allow("augmentation-preview augmentation-picture api-model-file", LEAD, NONE)
allow("experiment-resume experiment-evaluate experiment-prune experiment-delete", NONE, LEAD)
allow("experiment-adopt experiment-planned-point", NONE, LEAD)
allow("search-resume run-resume api-evaluate api-unlock", NONE, LEAD)
allow("api-search-draft api-search-resume api-run-resume api-model-load", NONE, LEAD)
allow("api-predictions-import api-predictions-preview", NONE, LEAD)
allow("api-experiment-draft api-experiment-cancel api-experiment-resume", NONE, LEAD)
allow("feature-sets feature-set", RESULTS | ELSEWHERE)
allow("api-feature-sets api-feature-slides", RESULTS | ELSEWHERE, NONE)
allow("feature-set-export api-feature-exports", NONE, CURATE | ELSEWHERE)
allow("api-features-file", CURATE, NONE)
allow("feature-set-delete api-feature-set", NONE, LEAD)
allow("validation validation-left-out api-validation-results api-acceptances", RESULTS, NONE)
allow("api-validations api-validation", RESULTS, LEAD)
allow("validation-new site-accept", LEAD)
allow("validation-resume validation-delete acceptance-withdraw api-acceptance api-site-accept", NONE, LEAD)
allow("api-validation-cancel api-validation-resume", NONE, LEAD)

allow("studies study results results-tab results-case results-file results-ratings results-report", RESULTS)
allow("api-study-tile api-study-thumbnail", RESULTS | ADJUDICATOR, NONE)
allow("api-study-heat-tiles api-study-heat-places", RESULTS, NONE)
allow("api-study-heat api-study-cases api-study-reads api-study-late api-study-statistics", RESULTS, NONE)
allow("api-studies api-study api-study-raters api-study-amend api-study-adjudicators", RESULTS, LEAD)
allow("study-new study-step study-preview study-change study-cases study-case-exclude", LEAD)
allow("study-late", RESULTS)
allow("consensus-adopt api-study-adopt", LEAD)
allow("adjudicator-name adjudicator-remove api-study-adjudicator", NONE, LEAD)
allow("study-open study-delete study-close study-join study-withdraw study-remind", NONE, LEAD)
allow("api-study-open api-study-close api-study-withdraw api-study-alias", NONE, LEAD)
allow("api-study-add api-study-exclude api-study-look api-study-import api-study-remind", NONE, LEAD)
allow("api-study-import-preview", NONE, LEAD)
allow("api-study-disputes", REVIEW | ADJUDICATOR, NONE)
allow("adjudication adjudicate", REVIEW | ADJUDICATOR)
allow("api-study-rulings", NONE, REVIEW | ADJUDICATOR)
allow("consensus", NONE, REVIEW)
allow("api-study-consensus", RESULTS, REVIEW)
allow("read", RATER)
allow("api-reading-heat-tiles api-reading-heat-places", RATER, NONE)
allow("api-reading-queue api-reading-tile api-reading-thumbnail api-reading-heat", RATER, NONE)
allow("reading-withdraw api-reading-draft api-reading-read api-reading-aside", NONE, RATER)
