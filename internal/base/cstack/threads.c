#include <pthread.h>

#include "_cgo_export.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t submitted = PTHREAD_COND_INITIALIZER, taken = PTHREAD_COND_INITIALIZER;
static uintptr_t pending; // the job that no thread has taken yet, or 0

void cstack_submit(uintptr_t job) {
	pthread_mutex_lock(&lock);
	while (pending != 0) {
		pthread_cond_wait(&taken, &lock);
	}
	pending = job;
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&submitted);
}

static uintptr_t take(void) {
	pthread_mutex_lock(&lock);
	while (pending == 0) {
		pthread_cond_wait(&submitted, &lock);
	}
	uintptr_t job = pending;
	pending = 0;
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&taken);
	return job;
}

static void *run_jobs(void *unused) {
	for (;;) {
		cstackRunJob(take());
	}
	return unused;
}

int cstack_start_thread(size_t stack_size) {
	pthread_attr_t attributes;
	pthread_t thread;
	int code = pthread_attr_init(&attributes);
	if (code != 0) {
		return code;
	}
	if ((code = pthread_attr_setstacksize(&attributes, stack_size)) == 0) {
		code = pthread_create(&thread, &attributes, run_jobs, NULL);
	}
	pthread_attr_destroy(&attributes);
	return code;
}
