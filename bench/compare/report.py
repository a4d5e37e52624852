"""The results as Markdown tables and as a chart."""

from statistics import median

from contenders import Rows
from record import Results

# The title, the figure that counts, and whether more is better.
WORKLOADS = {
    "W1": ("W1: one producer, persistent (messages/s)", "rate", True),
    "W2": ("W2: 32 producers and 32 consumers, persistent (messages/s)", "rate", True),
    "W3": ("W3: stream, not persistent (messages/s)", "rate", True),
    "W4": ("W4: request and reply, not persistent (p50, µs)", "p50_us", False),
    "W5": ("W5: restart to first get (s)", "seconds", False),
    "W8 W1": ("W8: W1 on three replicas (messages/s)", "rate", True),
    "W8 W2": ("W8: W2 on three replicas (messages/s)", "rate", True),
    "W9 listeners": ("W9: JMS, transacted listeners (messages/s)", "rate", True),
    "W9 stream": ("W9: JMS, stream, not persistent (messages/s)", "rate", True),
    "W10": ("W10: 100 durable subscribers, persistent (deliveries/s)", "rate", True),
    "Large": ("Messages of 4 MiB, persistent (MiB/s)", "mib_s", True),
}
BASIS = "Tenace, TCP"
# The other figures that a row shows, where it has them.
BESIDE = {"p99_us": "p99 {} µs", "mib": "{} MiB of memory", "written_kib": "{} KiB written a publication"}


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def medians(results: Results, workload: str, figure: str) -> dict[str, float]:
    by_label = results[workload].items()
    return {label: median(row[figure] for row in rows) for label, rows in by_label if figure in rows[0]}


def times_as_fast(results: Results, workload: str, other: str) -> float:
    _, figure, more_is_better = WORKLOADS[workload]
    middle = medians(results, workload, figure)
    return middle[BASIS] / middle[other] if more_is_better else middle[other] / middle[BASIS]


def table(heads: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def comparison_table(results: Results) -> str:
    rows = []
    for workload in filter(results.__contains__, WORKLOADS):
        title, figure, _ = WORKLOADS[workload]
        middle = medians(results, workload, figure)
        others = {form: medians(results, workload, other) for other, form in BESIDE.items()}
        for label, value in middle.items():
            values = [row[figure] for row in results[workload][label]]
            cells = [
                title if label == next(iter(middle)) else "",
                label,
                number(value),
                f"{number(min(values))} to {number(max(values))}" if len(values) > 1 else "",
                "; ".join(
                    form.format(number(other[label])) for form, other in others.items() if label in other
                ),
                "" if label.startswith("Tenace") else f"{times_as_fast(results, workload, label):.2f}",
            ]
            rows.append(cells)
    return table(["Workload", "Contender", "Median", "Range", "Also", "Tenace over TCP, times as fast"], rows)


def figures_table(rows: Rows) -> str:
    listed = {
        label: ", ".join(f"{name} {number(value)}" for name, value in figures.items())
        for label, figures in rows.items()
    }
    return table(["Run", "Figures"], [list(row) for row in listed.items()])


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
