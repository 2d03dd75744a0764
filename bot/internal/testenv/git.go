package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Git is a real repository in a temporary folder, free of the machine's configuration.
type Git struct {
	t            testing.TB
	program, dir string
}

// NewGit returns an empty repository on the branch main.
func NewGit(t testing.TB) *Git {
	t.Helper()
	g := &Git{t: t, program: Program(t, "git"), dir: t.TempDir()}
	g.Run("init", "--initial-branch=main")
	return g
}

// Try runs git and returns its standard output. An error is an [*exec.ExitError] if git ran.
func (g *Git) Try(args ...string) (string, error) {
	command := exec.CommandContext(g.t.Context(), g.program, append([]string{"-c", "user.name=dev", "-c", "user.email=dev@example.com"}, args...)...)
	command.Dir, command.Env = g.dir, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=:", "PATH=" + os.Getenv("PATH")}
	out, err := command.Output()
	return string(out), err
}

// Run is Try for a command that must succeed.
func (g *Git) Run(args ...string) string {
	g.t.Helper()
	out, err := g.Try(args...)
	if err != nil {
		g.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Write writes a file and stages it.
func (g *Git) Write(name, text string) {
	g.t.Helper()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(g.dir, name)), 0o700); err != nil {
		g.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(g.dir, name), []byte(text), 0o600); err != nil {
		g.t.Fatal(err)
	}
	g.Run("add", "--", name)
}
