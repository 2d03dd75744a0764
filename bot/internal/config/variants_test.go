package config

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/width"
)

// TestVariants types and saves the fixture in other ways. TestVersion1 holds the fixture itself to the right values.
func TestVariants(t *testing.T) {
	clean := fixture(t)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	rewrite := func(pattern, with string) string { return regexp.MustCompile(pattern).ReplaceAllString(clean, with) }
	values := func(with func(string) string) string {
		return regexp.MustCompile(`: (\d+|true|false|single|fail|error|off)\b`).ReplaceAllStringFunc(clean, func(s string) string { return ": " + with(s[2:]) })
	}
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, source := range map[string]string{
		"a byte order mark":   "\ufeff" + clean,
		"UTF-16LE":            utf16(unicode.LittleEndian),
		"UTF-16BE":            utf16(unicode.BigEndian),
		"a Latin-1 comment":   "# caf\xe9\n" + clean,
		"comments in Chinese": replace("\n", " # 说明：见文档\n"),
		"CRLF":                replace("\n", "\r\n"),
		"CR":                  replace("\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"document markers":    "%YAML 1.2\n---\n" + clean + "---\n# the end\n",
		"trailing spaces":     replace("\n", " \t\n"),
		"a margin":            rewrite(`(?m)^`, "  "),
		"tabs after colons":   replace(": ", ":\t"),
		"French colons":       replace(": ", "\u00a0: "),
		"no-break spaces":     replace(" ", "\u00a0"),
		"en spaces":           replace(" ", "\u2002"),
		"ideographic spaces":  replace(" ", "\u3000"),
		"zero-width spaces":   rewrite(`\b`, "\u200b"),
		"soft hyphens":        rewrite(`\B`, "\u00ad"),
		"direction marks":     rewrite(`(?m)^|$`, "\u200e"),
		"capitals":            values(strings.ToUpper),
		"Turkish capitals":    replace("single", "SİNGLE", "fail", "FAİL"),
		"full-width values":   values(width.Widen.String),
		"Arabic-Indic digits": values(strings.NewReplacer("1", "\u0661", "2", "\u0662", "5", "\u0665").Replace),
		"no-break hyphens":    replace("-agent[", "\u2011agent["),
		"English quotes":      rewrite(`"([@ar][^"]*)"`, "“$1”"),
		"German quotes":       rewrite(`"([@ar][^"]*)"`, "„$1“"),
		"French quotes":       rewrite(`"([@ar][^"]*)"`, "«\u00a0$1\u00a0»"),
	} {
		if source == clean {
			t.Errorf("nothing changes with %s", name)
		}
		if diff := cmp.Diff(mustParse(t, clean), mustParse(t, source)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestLabelsKeepTheirSpelling(t *testing.T) {
	got := mustParse(t, "only:\n  labels: [优先级：高，缺陷, \"⚠\ufe0f 👩\u200d💻\", cafe\u0301, -wip]").Only.Labels
	if diff := cmp.Diff([]string{"优先级：高，缺陷", "⚠\ufe0f 👩\u200d💻", "cafe\u0301", "-wip"}, got); diff != "" {
		t.Errorf("labels (-want +got):\n%s", diff)
	}
}

func TestListsAsTyped(t *testing.T) {
	for source, want := range map[string][]string{
		"\n    – agent\n    – needs qa": {"agent", "needs qa"},
		"\n    • agent":                 {"agent"},
		"\n    -agent\n    -qa-bot":     {"agent", "qa-bot"},
		"[“needs qa, soon”, bot]":       {"needs qa, soon", "bot"},
		"[’90s, a – b]":                 {"’90s", "a – b"},
	} {
		if diff := cmp.Diff(want, mustParse(t, "only:\n  labels: "+source).Only.Labels); diff != "" {
			t.Errorf("%q (-want +got):\n%s", source, diff)
		}
	}
}

func TestPatternsIgnoreHowAccentsAreComposed(t *testing.T) {
	if !(Patterns{"cafe\u0301/**"}).Match("café/menu") || !(Patterns{"café"}).Match("cafe\u0301/menu") {
		t.Error("a pattern misses the same name in another normal form")
	}
}

func TestVariantsThatCannotBeReadNameTheCause(t *testing.T) {
	for source, cause := range map[string]string{
		"max_attempts：5":                                    "full-width colon",
		"tasks: single\nmax_attempts：5":                     "full-width colon",
		"max_attempts：5\ntasks: single":                     "full-width colon",
		"reviewers:\n  writers：false":                       "full-width colon",
		"agents:\n  – name: qa\n    trigger: none":          `a plain "-"`,
		"reviewers: {allow: [“qa-agent[bot]”]}":             "straight quotes",
		"gate: {criteria: [{name: a, threshold: ≥ 99,9%}]}": "by a comma",
		"t\u0430sks: single":                                "not a Latin letter",
		"maintainers: [d\u0435v]":                           "not a Latin letter",
	} {
		if got := problems(t, source); !strings.Contains(got[0].Message, cause) {
			t.Errorf("Parse(%q): %+v, want a problem with %q", source, got, cause)
		}
	}
}

func TestAnotherScriptsCommaDividesOnlyWhatCannotHoldIt(t *testing.T) {
	const source = "maintainers: [dev、maintainer]\nonly:\n  labels: [要確認、至急]"
	if got := mustParse(t, source); !slices.Equal(got.Maintainers, []string{"dev", "maintainer"}) || !slices.Equal(got.Only.Labels, []string{"要確認、至急"}) {
		t.Errorf("the maintainers are %q, and the labels %q", got.Maintainers, got.Only.Labels)
	}
	if got, _ := Warnings([]byte(source), false); len(got) != 1 || got[0].Line != 3 || !strings.Contains(got[0].Message, "one entry") {
		t.Errorf("the warnings are %+v", got)
	}
}
