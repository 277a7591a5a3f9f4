// Package cstack runs C code on a stack of a known size.
//
// A call from Go to C uses the stack of whichever thread it is on, and the environment decides how
// large that is: 128 kB with musl, or whatever ulimit -s says. This package starts threads of its own.
// They call back into Go, and a call to C from there is on their stack.
package cstack

/*
#cgo LDFLAGS: -pthread
#include "threads.h"
*/
import "C"

import (
	"fmt"
	"runtime"
	"runtime/cgo"
	"sync"
	"syscall"
)

// Size is the stack that Run gives, in bytes. Only the part that is used takes memory.
const Size = 16 << 20

var (
	// slots is a semaphore with an element for each running job, so that the other jobs wait in Go and hold no thread.
	slots = make(chan struct{}, runtime.GOMAXPROCS(0))

	mu      sync.Mutex
	threads int // they never end
)

type job struct {
	run  func()
	done chan struct{}
}

// Run calls a function, which must not panic, so that its calls to C have a stack of Size bytes.
func Run(run func()) error {
	slots <- struct{}{}
	defer func() { <-slots }()
	if err := startThreadIfNeeded(); err != nil {
		return err
	}
	j := job{run, make(chan struct{})}
	handle := cgo.NewHandle(j)
	defer handle.Delete()
	C.cstack_submit(C.uintptr_t(handle))
	<-j.done
	return nil
}

func startThreadIfNeeded() error {
	mu.Lock()
	defer mu.Unlock()
	if threads >= len(slots) {
		return nil
	}
	if code := C.cstack_start_thread(Size); code != 0 {
		return fmt.Errorf("cannot start a thread: %w", syscall.Errno(code))
	}
	threads++
	return nil
}

//export cstackRunJob
func cstackRunJob(handle C.uintptr_t) {
	j := cgo.Handle(handle).Value().(job)
	defer close(j.done)
	j.run()
}
