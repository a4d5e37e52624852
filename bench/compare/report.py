"""The results as Markdown tables and as a chart."""

from statistics import median

from against_peers import Results
from contenders import Rows

# The title, the figure that counts, and whether more is better.
WORKLOADS = {
    "W1": ("W1: one producer, persistent (messages/s)", "rate", True),
    "W2": ("W2: 32 producers and 32 consumers, persistent (messages/s)", "rate", True),
    "W3": ("W3: stream, not persistent (messages/s)", "rate", True),
    "W4": ("W4: request and reply, not persistent (p50, µs)", "p50_us", False),
    "W5": ("W5: restart to first get (s)", "seconds", False),
}
BASIS = "Tenace, TCP"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def medians(results: Results, workload: str, figure: str) -> dict[str, float]:
    by_label = results[workload].items()
    return {label: median(row[figure] for row in rows) for label, rows in by_label if figure in rows[0]}


def comparison_table(results: Results) -> str:
    lines = [
        "| Workload | Contender | Median | Range | p99, µs | Memory, MiB | Tenace over TCP is |",
        "|---" * 7 + "|",
    ]
    for workload, (title, figure, more_is_better) in WORKLOADS.items():
        middle = medians(results, workload, figure)
        others = [medians(results, workload, other) for other in ("p99_us", "mib")]
        for label, value in middle.items():
            values = [row[figure] for row in results[workload][label]]
            ratio = middle[BASIS] / value if more_is_better else value / middle[BASIS]
            cells = [
                title if label == next(iter(middle)) else "",
                label,
                number(value),
                f"{number(min(values))} to {number(max(values))}" if len(values) > 1 else "",
                *(number(other[label]) if label in other else "" for other in others),
                "" if label.startswith("Tenace") else f"{ratio:.2f} times as fast",
            ]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def figures_table(rows: Rows) -> str:
    lines = ["| Run | Figures |", "|---|---|"]
    for label, figures in rows.items():
        lines.append(
            f"| {label} | {', '.join(f'{name} {number(value)}' for name, value in figures.items())} |"
        )
    return "\n".join(lines)


def chart(results: Results) -> str:
    shapes, y = [], 6
    for workload, (title, figure, more_is_better) in WORKLOADS.items():
        middle = medians(results, workload, figure)
        y += 24
        note = "" if more_is_better else ", shorter is better"
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{title}{note}</text>')
        for label, value in middle.items():
            y += 19
            width = max(1, round(value / max(middle.values()) * 440))
            colour = "#1f6feb" if label.startswith("Tenace") else "#9aa4af"
            shapes.append(f'<text x="112" y="{y}" text-anchor="end">{label}</text>')
            shapes.append(f'<rect x="120" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>')
            shapes.append(f'<text x="{126 + width}" y="{y}">{number(value)}</text>')
        y += 8
    size = f'width="640" height="{y + 8}"'
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([frame, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
