package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

// runProgram runs a program and returns what it printed.
func runProgram(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, program, args...).Output()
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(out)), nil
}

// currentBranch returns the branch that is checked out, and the ref that it tracks.
func currentBranch(ctx context.Context) (name, tracked string) {
	if name, _ = runProgram(ctx, "git", "branch", "--show-current"); name != "" {
		tracked, _ = runProgram(ctx, "git", "config", "branch."+name+".merge")
	}
	return name, tracked
}

// localCommit resolves a revision in the work tree's repository. It is empty if that fails.
func localCommit(ctx context.Context, revision string) pull.SHA {
	sha, _ := runProgram(ctx, "git", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return pull.SHA(sha)
}

var commitForm = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// flaggedCommit reads the value of --commit, which may be only a commit's first digits.
func flaggedCommit(ctx context.Context, value string) (pull.SHA, error) {
	if digits := strings.ToLower(strings.TrimSpace(value)); commitForm.MatchString(digits) {
		return pull.SHA(digits), nil
	}
	if sha := localCommit(ctx, value); sha != "" {
		return sha, nil
	}
	return "", errors.New("the value of --commit is neither 7 to 40 hexadecimal digits nor a revision that git knows here")
}

// unpushed returns the local HEAD if it is known to be ahead: it is on the pull request's branch, git has
// seen the head, and the HEAD is neither behind that nor a commit that the pull request has had.
func unpushed(ctx context.Context, pr *pull.Snapshot) pull.SHA {
	branch, tracked := currentBranch(ctx)
	local := localCommit(ctx, "HEAD")
	onBranch := branch == pr.HeadBranch || tracked == "refs/heads/"+pr.HeadBranch || tracked == fmt.Sprintf("refs/pull/%d/head", pr.Ref.Number)
	if !onBranch || pr.Closed || commitOf(pr, local) != "" || localCommit(ctx, string(pr.Head)) == "" {
		return ""
	}
	if base, _ := runProgram(ctx, "git", "merge-base", string(local), string(pr.Head)); base == string(local) {
		return ""
	}
	return local
}
