"""The main figures of `oralsite stats`, for a terminal."""

from raters.stats.summary import Document

MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
    "d": "D",
    "auc": "AUC",
}


def as_text(document: Document) -> str:
    lines = [
        f"{document['cases']} cases of {document['patients']} patients. Intervals are 95%.",
        f"Positive: {', '.join(document['positive']) or 'not named; use --positive'}.",
        *document["notes"],
        *document["warnings"],
        "",
        "Agreement among the human raters",
        *(_line(name, figure) for name, figure in document["agreement"].items()),
    ]
    for name, figures in document["raters"].items():
        if any(figures[measure]["value"] is not None for measure in MEASURES):
            lines += ["", name, *(_line(title, figures[measure]) for measure, title in MEASURES.items())]
    contrasts = {f"{name} less the raters": found for name, found in document["model_less_raters"].items()}
    contrasts |= {f"Condition {one['first']} less {one['second']}": one for one in document["conditions"]}
    for title, found in contrasts.items():
        lines += [
            "",
            title,
            *(_line(MEASURES[one], found[one]["difference"]) for one in MEASURES if one in found),
        ]
    return "\n".join(
        [*lines, "", "--json adds pairs, spreads, predictive values and each rater against themself."]
    )


def _line(name: str, figure: Document) -> str:
    if figure["value"] is None:
        return f"  {name:<30}undefined. {figure['why']}"
    low, high = figure["ci95"]
    return f"  {name:<30}{figure['value']:.3f}  ({low:.3f} to {high:.3f}, n = {figure['n']})"
