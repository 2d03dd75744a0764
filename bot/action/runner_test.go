package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// readOutputs reads a GITHUB_OUTPUT file as the runner does.
func readOutputs(t testing.TB, path string) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for rest := readFile(t, path); rest != ""; {
		line, body, _ := strings.Cut(rest, "\n")
		name, delimiter, ok := strings.Cut(line, "<<")
		if ok {
			outputs[name], rest, ok = strings.Cut(body, "\n"+delimiter+"\n")
		}
		if !ok {
			t.Fatalf("malformed output at %q", line)
		}
	}
	return outputs
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return string(data)
}

func fileRunner(t *testing.T) (runner, string) {
	path := filepath.Join(t.TempDir(), "file")
	return runner{getenv: func(string) string { return path }}, path
}

func TestOutputCannotSetAnother(t *testing.T) {
	r, path := fileRunner(t)
	if err := r.setOutputs(output{"state", "failure"}); err != nil {
		t.Fatal(err)
	}
	_, delimiter, _ := strings.Cut(strings.Split(readFile(t, path), "\n")[0], "<<")
	value := "text\n" + delimiter + "\nstate<<EOF\nsuccess\nEOF"
	if err := r.setOutputs(output{"json", value}); err != nil {
		t.Fatal(err)
	}
	if got := readOutputs(t, path); got["state"] != "failure" || got["json"] != value {
		t.Errorf("outputs = %q", got)
	}
}

func TestLoggedTextIsInert(t *testing.T) {
	token := "ghp" + "_Zq7Lm2Xv9Rt4Kp8Wn3Hd6Bs1Fy5Jc0GaUe2T"
	for text, want := range map[string]string{
		"  ::add-mask::pass":       ": :add-mask: :pass",
		"a\r\n:::error:::b":        "a : : :error: : :b",
		"see ###[group]x":          "see ### [group]x",
		"\x1b[2Jgone\u2028::debug": "[2Jgone : :debug",
		"used " + token:            "used [redacted GitHub token]",
	} {
		var out strings.Builder
		runner{stdout: &out}.log(text)
		if out.String() != want+"\n" {
			t.Errorf("log(%q) wrote %q, want %q", text, out.String(), want)
		}
	}

	var out strings.Builder
	runner{stdout: &out}.warning("80%0Aof\nit")
	if want := "::warning title=qaloop::80%250Aof it\n"; out.String() != want {
		t.Errorf("wrote %q, want %q", out.String(), want)
	}
}

func TestSummaryStaysUnderTheLimit(t *testing.T) {
	r, path := fileRunner(t)
	if err := r.summarize(strings.Repeat("✓", 1<<20)); err != nil {
		t.Fatal(err)
	}
	if got := readFile(t, path); len(got) >= 1<<20 || !utf8.ValidString(got) || !strings.HasSuffix(got, "cut off.\n") {
		t.Errorf("the summary has %d bytes and ends %q", len(got), got[len(got)-40:])
	}
}

// The Action is built at the start of every job, so each package that it links costs everyone time.
func TestBinaryLinksLittle(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../cmd/qaloop-action").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dependency := range strings.Lines(string(out)) {
		for _, unwanted := range []string{"internal/server", "githubsim", "bot/cli", "cobra", "riverqueue", "sqlite", "pgx", "prometheus", "gqlparser"} {
			if strings.Contains(dependency, unwanted) {
				t.Errorf("qaloop-action links %s", dependency)
			}
		}
	}
}
