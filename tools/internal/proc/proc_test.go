package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary play a child and a grandchild.
func TestMain(m *testing.M) {
	switch role := os.Getenv("PROC_TEST_ROLE"); role {
	case "":
		m.Run()
	case "grandchild": // lives until it is killed, or the test hangs up
		conn, err := net.Dial("tcp", os.Getenv("PROC_TEST_ADDRESS"))
		if err != nil {
			panic(err)
		}
		fmt.Println("connected")
		_, _ = io.Copy(io.Discard, conn)
	case "waits", "leaves":
		cmd := play("grandchild")
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			panic(err)
		}
		_, _ = out.Read(make([]byte, 100))
		if role == "waits" {
			_ = cmd.Wait()
		}
	case "fails":
		fmt.Print("out")
		fmt.Fprintln(os.Stderr, "no such thing")
		os.Exit(3)
	}
}

func play(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "PROC_TEST_ROLE="+role)
	return cmd
}

func TestHangUpEndsTheContext(t *testing.T) {
	if runtime.GOOS == "windows" || signal.Ignored(syscall.SIGHUP) {
		t.Skip("this test needs to receive SIGHUP")
	}
	ctx, stop := UntilHangUp(t.Context())
	defer stop()
	self, _ := os.FindProcess(os.Getpid()) // it never fails on Unix
	if err := self.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	<-ctx.Done()
}

func TestNoGrandchildIsLeft(t *testing.T) {
	enough := errors.New("enough")
	for role, want := range map[string]error{"waits": enough, "leaves": nil} {
		t.Run(role, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			t.Setenv("PROC_TEST_ADDRESS", listener.Addr().String())
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			done := make(chan error)
			go func() { done <- Run(ctx, play(role)) }()

			conn, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			if want != nil {
				cancel(want)
			}
			if err := <-done; !errors.Is(err, want) {
				t.Errorf("Run = %v, want %v", err, want)
			}
			_ = conn.SetReadDeadline(time.Now().Add(2 * time.Minute))
			if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Error("the grandchild lives on")
			}
		})
	}
}

func TestOutput(t *testing.T) {
	out, err := Output(t.Context(), play("fails"))
	exit, _ := errors.AsType[*exec.ExitError](err)
	if string(out) != "out" || exit == nil || exit.ExitCode() != 3 || err.Error() != "no such thing" {
		t.Errorf("got %q, %v", out, err)
	}
	if _, err := Output(t.Context(), exec.Command("repool-no-such-program")); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing program: %v", err)
	}
}

func TestExcerpt(t *testing.T) {
	head, tail := strings.Repeat("a", excerptPart), strings.Repeat("z", excerptPart)
	for text, want := range map[string]string{
		"short":               "short",
		head + tail:           head + tail,
		head + "12345" + tail: head + "\n[5 bytes left out]\n" + tail,
	} {
		for _, size := range []int{1, 1000, 1 << 20} {
			var e Excerpt
			for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
				fmt.Fprint(&e, rest[:min(size, len(rest))])
			}
			if e.String() != want {
				t.Errorf("%d bytes in writes of %d: got %d bytes, want %d", len(text), size, len(e.String()), len(want))
			}
		}
	}
}
