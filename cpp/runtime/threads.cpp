#include "runtime/threads.hpp"

#include <chrono>
#include <future>
#include <system_error>
#include <vector>

namespace greyfast {

void Task::report(Index item, double share) {
  done_.store(static_cast<double>(finished_ + item - begin) + share, std::memory_order_relaxed);
}

// The threads of one run, which draw tasks from a shared counter.
class Crew {
 public:
  Crew(const Plan& plan, Index items, const std::function<void(Task&)>& kernel)
      : plan_(plan), items_(items), kernel_(kernel), tasks_(plan.threads) {}

  // Runs before the futures join, so an exception does not have to wait for the whole job.
  ~Crew() { stop(); }

  void run() {
    try {
      for (int i = plan_.watch ? 0 : 1; i < plan_.threads; ++i) {
        workers_.push_back(std::async(std::launch::async, [this, i] { work(tasks_[i]); }));
      }
    } catch (const std::system_error&) {
      // The system allows no more threads, so those that have started share all the work.
      if (plan_.watch && workers_.empty()) throw;
    }
    if (!plan_.watch) work(tasks_[0]);
    for (auto& worker : workers_) {
      while (plan_.watch && worker.wait_for(kWatchInterval) != std::future_status::ready) {
        plan_.watch(finished_share());
      }
      worker.get();
    }
  }

 private:
  static constexpr std::chrono::milliseconds kWatchInterval{100};

  void work(Task& task) try {
    while (!task.stopped()) {
      task.begin = next_.fetch_add(plan_.grain);
      if (task.begin >= items_) return;
      task.end = lesser(task.begin + plan_.grain, items_);
      kernel_(task);
      task.report(task.end, 0);
      task.finished_ += task.end - task.begin;
    }
  } catch (...) {
    stop();
    throw;
  }

  void stop() {
    for (Task& task : tasks_) task.stop_ = true;
  }

  double finished_share() const {
    double done = 0;
    for (const Task& task : tasks_) done += task.done_;
    return done / static_cast<double>(items_);
  }

  const Plan& plan_;
  const Index items_;
  const std::function<void(Task&)>& kernel_;
  std::atomic<Index> next_{0};
  std::vector<Task> tasks_;
  std::vector<std::future<void>> workers_;
};

void run(const Plan& plan, Index items, const std::function<void(Task&)>& kernel) {
  if (plan.threads > 1 || plan.watch) return Crew(plan, items, kernel).run();
  Task task;
  task.end = items;
  kernel(task);
}

}  // namespace greyfast
