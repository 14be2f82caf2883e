package iopool

import (
	"io"
	"os"
	"syscall"
)

const hasSplice = true

// canSend reports whether sendfile can read f. It refuses pipes and terminals,
// and finds nothing in files that claim to be empty, as those in /proc do.
func canSend(f syscall.Conn) bool {
	info := inspect(f)
	return info.unread || info.mode == syscall.S_IFBLK
}

// canSpliceTo reports whether package os splices from a socket to f.
func canSpliceTo(f syscall.Conn) bool { return inspect(f).overwrites }

// canCopyRange reports whether copy_file_range works from src to dst.
func canCopyRange(dst, src syscall.Conn) bool {
	from := inspect(src)
	if !from.unread {
		return false
	}
	to := inspect(dst)
	return to.mode == syscall.S_IFREG && to.overwrites &&
		(to.device == from.device || fileSystem(dst) == fileSystem(src))
}

// A fileInfo is what decides whether the kernel can copy from or to a file.
type fileInfo struct {
	mode       uint32 // the type bits
	device     uint64
	unread     bool   // a regular file with bytes after its offset
	overwrites bool   // open, and not for appending
	fileSystem uint64 // set by fileSystem alone
}

func inspect(f syscall.Conn) fileInfo {
	return ask(f, func(fd int) (info fileInfo) {
		var st syscall.Stat_t
		if syscall.Fstat(fd, &st) != nil {
			return info
		}
		info.mode, info.device = st.Mode&syscall.S_IFMT, uint64(st.Dev) //nolint:unconvert // 32 bits on MIPS
		if info.mode == syscall.S_IFREG && st.Size > 0 {
			at, err := syscall.Seek(fd, 0, io.SeekCurrent)
			info.unread = err == nil && at < st.Size
		}
		flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFL, 0)
		info.overwrites = errno == 0 && flags&syscall.O_APPEND == 0
		return info
	})
}

// fileSystem returns the type of f's file system. Some types copy between their
// volumes; none copies to another type.
func fileSystem(f syscall.Conn) uint64 {
	return ask(f, func(fd int) fileInfo {
		var st syscall.Statfs_t
		if syscall.Fstatfs(fd, &st) != nil {
			return fileInfo{}
		}
		return fileInfo{fileSystem: uint64(st.Type)}
	}).fileSystem
}

// ask returns question's answer about f's descriptor, or zero if f is closed.
func ask(f syscall.Conn, question func(fd int) fileInfo) fileInfo {
	if file, ok := f.(*os.File); ok {
		return askFile(file, question)
	}
	var answer fileInfo
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { answer = question(int(fd)) })
	}
	return answer
}
