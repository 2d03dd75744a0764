package verdicts_test

import (
	"strings"
	"testing"

	"github.com/qaloop/qaloop/verdicts"
)

// comment fills GitHub's largest comment, 64 KB, with a start and then one part again and again.
func comment(start, part string) string {
	const size = 64 << 10
	return start + strings.Repeat(part, (size-len(start))/len(part))
}

func benchmark(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		verdicts.Parse(text, verdicts.Options{})
	}
}

func BenchmarkParse(b *testing.B) {
	benchmark(b, comment("## QA Verdict: FAIL\n| Task | Login form |\n| Attempt | 1 of 3 |\n\n### Issues Found\n", `
**Issue 1**: [Severity: High] the form hides the error
- Expected: a wrong password shows an error beneath the field, and keeps the name that was typed
- Actual: the page reloads with **no message**, and `+"`Submit()`"+` logs nothing at all
- Fix: return the error from Submit, and render it in the template
- File: web/login.go

It happens in every browser that was tried, with and without the cache. The [run](https://example.com/run) has a
recording, in which the request is answered with a redirect although the password was wrong.
`))
}

func BenchmarkParseOdd(b *testing.B) {
	const fail, pass = "QA Verdict: FAIL\n", "QA Verdict: PASS\n"
	for _, odd := range []struct{ name, start, part string }{
		{"emphasis", fail, "*a _b ~c "},
		{"brackets", fail, "[a](<"},
		{"backticks", fail, "`a``b```"},
		{"tags", fail, "<s><!--<b "},
		{"quotes", "", ">"},
		{"nested", fail, strings.Repeat("- ", 31) + "a\n"},
		{"items", fail + "## Issues\n", "- a\n"},
		{"boxes", pass, "- [x] a\n"},
		{"lines", pass, "a\n"},
		{"lead-ins", pass, "Tests:\n"},
		{"headings", pass, "# QA\n"},
		{"verdicts", "", pass},
		{"tasks", "", "QA:FAIL\nTask:a\nQA:PASS\nTask:b\n"},
		{"cells", "## Gate Criteria\n", "|a"},
		{"rows", "## Gate Criteria\n", strings.Repeat("|a|<1s|ok|2ms|\n", 1000) + "\n"},
		{"gates", "", "# Phase Gate\n|a|b|\n"},
		{"handoffs", "", "HANDOFF\nFrom:a\nTo:b\n"},
		{"returns", "", "STATUS: DONE\n"},
		{"paths", "STATUS: DONE\nFILES CHANGED:\n", "- a/b.go\n"},
		{"sentences", fail, "a. QA. QA: b\n"},
		{"scopes", "# Handoff\nFrom:a\nTo:b\nOut:\n", "- a b (c)\n"},
		{"secrets", fail, "token=sk-eyJ://"},
	} {
		b.Run(odd.name, func(b *testing.B) { benchmark(b, comment(odd.start, odd.part)) })
	}
}
