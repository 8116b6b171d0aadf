// A C interface to the SYCL runtime, for src/gpu/drivers/sycl.rs. It is compiled once on each
// machine. Every function returns null, or a message that lasts until this thread's next call.

#include <sycl/sycl.hpp>

#include <cstddef>
#include <cstring>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

using Module = sycl::kernel_bundle<sycl::bundle_state::executable>;

struct Device {
    sycl::device device;
    sycl::context context{device};
    std::string name = device.get_info<sycl::info::device::name>();
    std::string driver = device.get_platform().get_info<sycl::info::platform::name>() + " " +
                         device.get_info<sycl::info::device::driver_version>();
};

struct Facts {
    const char* name;
    const char* driver;
    int binary64;
};

struct Argument {
    const void* bytes;
    std::size_t size;
    int is_pointer;
};

namespace {

constexpr std::size_t ALIGNMENT = 256;
// The most threads that any KERNEL asks for.
constexpr std::size_t LARGEST_WORK_GROUP = 640;

template <typename Body> const char* guarded(Body body) {
    thread_local std::string message;
    try {
        body();
        return nullptr;
    } catch (const std::exception& error) {
        message = error.what();
    } catch (...) {
        message = "an unknown exception";
    }
    return message.c_str();
}

// Why the twins cannot run on `device`, or nothing.
std::string shortcoming(const sycl::device& device) {
    const sycl::backend backend = device.get_backend();
    const std::size_t threads = device.get_info<sycl::info::device::max_work_group_size>();
    if (backend != sycl::backend::opencl && backend != sycl::backend::ext_oneapi_level_zero)
        return "builds no SPIR-V, which needs OpenCL or Level Zero";
    if (!device.has(sycl::aspect::usm_device_allocations)) return "has no unified shared memory";
    if (!device.has(sycl::aspect::atomic64)) return "has no 64-bit atomics";
    // With PoCL 7.1, a twin that has local memory is right only on one thread.
    if (device.get_platform().get_info<sycl::info::platform::name>() ==
        "Portable Computing Language")
        return "is run by PoCL, whose work-groups overwrite each other's local memory";
    if (threads < LARGEST_WORK_GROUP)
        return "has work-groups of " + std::to_string(threads) + ", and the twins need " +
               std::to_string(LARGEST_WORK_GROUP);
    return "";
}

// SYCL's own choice, among those that can run the twins.
sycl::device best_device() {
    std::string reasons;
    for (const sycl::device& device : sycl::device::get_devices()) {
        const std::string reason = shortcoming(device);
        if (reason.empty()) {
            return sycl::device([](const sycl::device& each) {
                return shortcoming(each).empty() ? sycl::default_selector_v(each) : -1;
            });
        }
        reasons += (reasons.empty() ? "" : "; ") + device.get_info<sycl::info::device::name>() +
                   " " + reason;
    }
    throw std::runtime_error(reasons.empty() ? "there is no device" : reasons);
}

void rethrow_first(sycl::exception_list errors) {
    for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
}

} // namespace

extern "C" {

const char* twinproof_open(Device** opened, Facts* facts) {
    return guarded([&] {
        std::unique_ptr<Device> device(new Device{best_device()});
        *facts = {device->name.c_str(), device->driver.c_str(),
                  device->device.has(sycl::aspect::fp64)};
        *opened = device.release();
    });
}

const char* twinproof_close(Device* device) {
    return guarded([&] { delete device; });
}

const char* twinproof_load(Device* device, const std::byte* spirv, std::size_t size,
                           const char* options, Module** module) {
    return guarded([&] {
        auto source = experimental::create_kernel_bundle_from_source(
            device->context, experimental::source_language::spirv,
            std::vector<std::byte>(spirv, spirv + size));
        const experimental::properties properties{experimental::build_options{options}};
        *module = new Module(experimental::build(source, properties));
    });
}

const char* twinproof_unload(Module* module) {
    return guarded([&] { delete module; });
}

const char* twinproof_find_kernel(Module* module, const char* name, sycl::kernel** kernel) {
    return guarded([&] {
        const std::string symbol = std::string("__sycl_kernel_") + name;
        *kernel = new sycl::kernel(module->ext_oneapi_get_kernel(symbol));
    });
}

const char* twinproof_release_kernel(sycl::kernel* kernel) {
    return guarded([&] { delete kernel; });
}

const char* twinproof_allocate(Device* device, std::size_t size, int pinned, void** memory) {
    return guarded([&] {
        const auto kind = pinned ? sycl::usm::alloc::host : sycl::usm::alloc::device;
        *memory = sycl::aligned_alloc(ALIGNMENT, size, device->device, device->context, kind);
        if (!*memory) throw std::runtime_error("out of memory");
    });
}

const char* twinproof_free(Device* device, void* memory) {
    return guarded([&] { sycl::free(memory, device->context); });
}

const char* twinproof_create_queue(Device* device, sycl::queue** queue) {
    return guarded([&] {
        *queue = new sycl::queue(device->context, device->device, rethrow_first,
                                 sycl::property::queue::in_order{});
    });
}

const char* twinproof_destroy_queue(sycl::queue* queue) {
    return guarded([&] { delete queue; });
}

const char* twinproof_create_event(sycl::event** event) {
    return guarded([&] { *event = new sycl::event; });
}

const char* twinproof_destroy_event(sycl::event* event) {
    return guarded([&] { delete event; });
}

const char* twinproof_copy(sycl::queue* queue, void* to, const void* from, std::size_t size) {
    return guarded([&] { queue->memcpy(to, from, size); });
}

const char* twinproof_clear(sycl::queue* queue, void* memory, std::size_t size) {
    return guarded([&] { queue->memset(memory, 0, size); });
}

const char* twinproof_launch(sycl::queue* queue, sycl::kernel* kernel, const unsigned* blocks,
                             unsigned threads, const Argument* arguments, int count) {
    return guarded([&] {
        // SYCL's last dimension is the fastest.
        const sycl::range<3> all(blocks[2], blocks[1], std::size_t{blocks[0]} * threads);
        queue->submit([&](sycl::handler& handler) {
            for (int i = 0; i < count; i++) {
                const Argument& argument = arguments[i];
                if (argument.is_pointer) {
                    void* pointer;
                    std::memcpy(&pointer, argument.bytes, sizeof pointer);
                    handler.set_arg(i, pointer);
                } else {
                    handler.set_arg(i, experimental::raw_kernel_arg(argument.bytes, argument.size));
                }
            }
            handler.parallel_for(sycl::nd_range<3>(all, {1, 1, threads}), *kernel);
        });
    });
}

const char* twinproof_record(sycl::queue* queue, sycl::event* event) {
    return guarded([&] { *event = queue->ext_oneapi_submit_barrier(); });
}

const char* twinproof_wait_for(sycl::queue* queue, sycl::event* event) {
    return guarded([&] { queue->ext_oneapi_submit_barrier({*event}); });
}

const char* twinproof_finish_event(sycl::event* event) {
    return guarded([&] { event->wait_and_throw(); });
}

const char* twinproof_finish_queue(sycl::queue* queue) {
    return guarded([&] { queue->wait_and_throw(); });
}
}
