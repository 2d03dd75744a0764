package fingerprint_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/fingerprint"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/testenv"
)

const (
	steps  = "\tone()\n\ttwo()\n\tthree()\n\tfour()\n\tfive()\n\tsix()\n\tseven()\n\teight()\n"
	source = "package shop\n\nfunc buy() {\n" + steps + "}\n\nfunc refund() {\n" + steps + "}\n"
)

// guarded is the source with a line added in the middle of buy.
func guarded(line string) string { return strings.Replace(source, "\tfive", line+"\tfive", 1) }

// A repo has the branch work, which edits, adds, renames and removes files of every kind.
type repo struct{ *testenv.Git }

func newRepo(t *testing.T) repo {
	r := repo{testenv.NewGit(t)}
	for name, text := range map[string]string{"shop.go": source, "old.txt": steps + steps, "logo.png": "\x00old", "gone.png": "\x00gone", "run.sh": "run\n"} {
		r.Write(name, text)
	}
	r.commit()
	r.Run("checkout", "-b", "work")
	r.Write("shop.go", guarded("\tcheck()\n"))
	r.Write("logo.png", "\x00new")
	r.Write("é notes.txt", "caf\xe9\n")
	r.Run("mv", "old.txt", "new.txt")
	r.Write("new.txt", steps+steps+"end\n")
	r.Run("rm", "gone.png")
	r.link("160000", "vendor", strings.Repeat("a", 39)+"1")
	r.commit()
	return r
}

func (r repo) commit() { r.Run("commit", "--allow-empty", "-m", "Change") }

func (r repo) link(mode, name, id string) {
	r.Run("update-index", "--add", "--cacheinfo", mode+","+id+","+name)
}

func (r repo) id(name string) string { return strings.TrimSpace(r.Run("rev-parse", "HEAD:"+name)) }

func (r repo) onMain(name, text string) {
	r.Run("checkout", "main")
	r.Write(name, text)
	r.commit()
	r.Run("checkout", "work")
}

// change compares as GitHub does: the diff has abbreviated ids.
func (r repo) change(options ...string) fingerprint.Change {
	c := fingerprint.Change{Diff: r.Run(append([]string{"diff", "main...work"}, options...)...)}
	for line := range strings.Lines(r.Run("diff", "--raw", "--numstat", "--no-abbrev", "main...work")) {
		fields := strings.Fields(line)
		switch {
		case line[0] != ':':
			added, _ := strconv.Atoi(fields[0]) // a binary file has "-"
			deleted, _ := strconv.Atoi(fields[1])
			c.Size = pull.Size{Files: c.Size.Files + 1, Additions: c.Size.Additions + added, Deletions: c.Size.Deletions + deleted}
		case fields[4] == "D":
			c.Blobs = append(c.Blobs, fields[2])
		default:
			c.Blobs = append(c.Blobs, fields[3])
		}
	}
	return c
}

func TestWhatKeepsAndWhatChangesAFingerprint(t *testing.T) {
	write := func(name, text string) func(repo) { return func(r repo) { r.Write(name, text) } }
	after := func(name, text string, command ...string) func(repo) {
		return func(r repo) { r.onMain(name, text); r.Run(command...) }
	}
	longer := strings.Replace(source, "\n\n", "\n\nimport \"log\"\n\n", 1)
	for name, test := range map[string]struct {
		act  func(repo)
		same bool
	}{
		"empty commit":                 {func(repo) {}, true},
		"rebase that moves lines":      {after("shop.go", longer, "rebase", "main"), true},
		"merge that moves lines":       {after("shop.go", longer, "merge", "main"), true},
		"rebase of a renamed file":     {after("old.txt", "\tzero()\n"+steps+steps, "rebase", "main"), true},
		"conflict resolved":            {after("shop.go", guarded("\tlog()\n"), "merge", "-Xours", "main"), false},
		"binary conflict resolved":     {after("logo.png", "\x00theirs", "merge", "-Xours", "main"), false},
		"base's change undone":         {after("run.sh", "walk\n", "merge", "-sours", "main"), false},
		"indentation":                  {write("shop.go", guarded("    check()\n")), false},
		"trailing space":               {write("shop.go", guarded("\tcheck() \n")), false},
		"line end":                     {write("shop.go", guarded("\tcheck()\r\n")), false},
		"final newline":                {write("é notes.txt", "caf\xe9"), false},
		"byte that is not UTF-8":       {write("é notes.txt", "caf\xe8\n"), false},
		"a line later":                 {write("shop.go", strings.Replace(source, "\tsix", "\tcheck()\n\tsix", 1)), false},
		"same lines, another function": {write("shop.go", strings.Replace(strings.ReplaceAll(source, "\tfive", "\tcheck()\n\tfive"), "\tcheck()\n", "", 1)), false},
		"binary content":               {write("logo.png", "\x00newer"), false},
		"empty file":                   {write("empty", ""), false},
		"mode of a changed file":       {func(r repo) { r.Run("update-index", "--chmod=+x", "shop.go") }, false},
		"mode of a new file":           {func(r repo) { r.Run("update-index", "--chmod=+x", "é notes.txt") }, false},
		"mode alone":                   {func(r repo) { r.Run("update-index", "--chmod=+x", "run.sh") }, false},
		"another name":                 {func(r repo) { r.Run("mv", "new.txt", "newer.txt") }, false},
		"new file as a link":           {func(r repo) { r.link("120000", "é notes.txt", r.id("é notes.txt")) }, false},
		"submodule":                    {func(r repo) { r.link("160000", "vendor", strings.Repeat("a", 39)+"2") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			before := r.change()
			test.act(r)
			r.commit()
			now := r.change("--abbrev=9") // abbreviations grow with a repository
			a, b := fingerprint.Of(before), fingerprint.Of(now)
			if a == pull.Unprintable || b == pull.Unprintable || fingerprint.Same(a, b) != test.same {
				t.Errorf("fingerprints %q and %q, want equal: %t\n%s\n%s", a, b, test.same, before.Diff, now.Diff)
			}
		})
	}
}

func TestBinariesThatShareAnAbbreviationDiffer(t *testing.T) {
	r := newRepo(t)
	change, id := r.change(), r.id("logo.png")
	twin := id[:20] + strings.Repeat("0", 20)
	other := change
	other.Blobs = strings.Fields(strings.Replace(strings.Join(change.Blobs, " "), id, twin, 1))
	if a, b := fingerprint.Of(change), fingerprint.Of(other); a == b || b == pull.Unprintable {
		t.Errorf("fingerprints %q and %q, want two", a, b)
	}
	for _, blobs := range [][]string{nil, {id[:7], r.id("run.sh")}, append(other.Blobs, id)} {
		change.Blobs = blobs
		if got := fingerprint.Of(change); got != pull.Unprintable {
			t.Errorf("blobs %v do not identify the picture, and gave %q", blobs, got)
		}
	}
}

func TestADiffCutShortIsUnprintable(t *testing.T) {
	change := newRepo(t).change()
	whole := change.Diff
	for length := range len(whole) {
		change.Diff = whole[:length]
		if got := fingerprint.Of(change); got != pull.Unprintable {
			t.Fatalf("%q is the fingerprint of a part:\n%s", got, change.Diff)
		}
	}
}

func FuzzEveryAddedLineCounts(f *testing.F) {
	f.Add("check()", "check() ")
	f.Add("@@ -1 +1 @@", "@@ -2 +2 @@")
	f.Add("index 1111111..2222222", "index 1111111..3333333")
	f.Fuzz(func(t *testing.T, a, b string) {
		of := func(text string) pull.Fingerprint {
			lines := strings.Count(text, "\n") + 1
			diff := fmt.Sprintf("diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -0,0 +1,%d @@\n+%s\n", lines, strings.ReplaceAll(text, "\n", "\n+"))
			return fingerprint.Of(fingerprint.Change{Diff: diff, Size: pull.Size{Files: 1, Additions: lines}})
		}
		if of(a) == pull.Unprintable || (of(a) == of(b)) != (a == b) {
			t.Errorf("%q and %q have the fingerprints %q and %q", a, b, of(a), of(b))
		}
	})
}
