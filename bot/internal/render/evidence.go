package render

import (
	"github.com/qaloop/qaloop/bot/internal/loop"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// standings say how far evidence has been borne out. Evidence that cites nothing has no outcome.
var standings = map[pull.Outcome]string{
	"":                "claimed",
	pull.Succeeded:    "✅ verified",
	pull.Running:      "⏳ still running",
	pull.Absent:       "❌ not found",
	pull.Unsuccessful: "❌ does not hold",
}

func (p *page) evidence(lines []loop.Evidence) {
	if len(lines) == 0 {
		return
	}
	p.paragraph("### Evidence")
	each(p, lines, func(_ int, line loop.Evidence) { p.line("- **", standings[line.Outcome()], "**: ", escape(line.Text)) })
}
