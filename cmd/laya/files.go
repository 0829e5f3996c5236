package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/internal/textfile"
)

// stdin is the file name that stands for standard input.
const stdin = "-"

func open(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == stdin {
		// Through a pipe of our own, since an interrupt does not end a read of standard input.
		r, w := io.Pipe()
		go func() {
			_, err := io.Copy(w, cmd.InOrStdin())
			w.CloseWithError(err)
		}()
		context.AfterFunc(cmd.Context(), func() { w.CloseWithError(cmd.Context().Err()) })
		return r, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return os.Open(path)
}

func readFile(cmd *cobra.Command, path string, limit int64) ([]byte, error) {
	f, err := open(cmd, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return textfile.ReadAll(f, displayName(path), limit)
}

func displayName(path string) string {
	if path == stdin {
		return "standard input"
	}
	return path
}

func printLine(cmd *cobra.Command, line []byte) error {
	_, err := cmd.OutOrStdout().Write(append(line, '\n'))
	return err
}
