// libsde for C++11 and later. sde_lib.h describes each call.
// papi-rs is independent of upstream PAPI. SPDX-License-Identifier: BSD-3-Clause

#ifndef PAPI_SDE_LIB_HPP
#define PAPI_SDE_LIB_HPP

#include <exception>
#include <type_traits>

#include "sde_lib.h"

namespace papi_sde {

namespace detail {

// Any other type gets a number that libsde refuses.
template <typename T> struct type_of : std::integral_constant<int, -1> {};
template <> struct type_of<long long> : std::integral_constant<int, PAPI_SDE_long_long> {};
template <> struct type_of<int> : std::integral_constant<int, PAPI_SDE_int> {};
template <> struct type_of<double> : std::integral_constant<int, PAPI_SDE_double> {};
template <> struct type_of<float> : std::integral_constant<int, PAPI_SDE_float> {};
template <> struct type_of<long> : type_of<std::conditional<sizeof(long) == 8, long long, int>::type> {};

class Handle {
protected:
    void *handle = nullptr;

    static void require(int status)
    {
        if (status != SDE_OK)
            throw std::exception();
    }

    // In C, a NULL handle is no error.
    int checked(int status) const { return handle ? status : SDE_EINVAL; }
};

} // namespace detail

// One library's events. They outlast this object.
class PapiSde {
public:
    // The constructors of these three throw if libsde refuses.
    class CreatedCounter : detail::Handle {
    public:
        CreatedCounter(papi_handle_t library, const char *name, int mode)
        {
            require(papi_sde_create_counter(library, name, mode, &handle));
        }

        template <typename T> int increment(const T &amount)
        {
            return checked(papi_sde_inc_counter(handle, static_cast<long long>(amount)));
        }

        int reset() { return checked(papi_sde_reset_counter(handle)); }
    };

    class Recorder : detail::Handle {
    public:
        Recorder(papi_handle_t library, const char *name, size_t size, int (*compare)(const void *, const void *))
        {
            require(papi_sde_create_recorder(library, name, size, compare, &handle));
        }

        template <typename T> int record(const T &element)
        {
            return checked(papi_sde_record(handle, sizeof element, &element));
        }

        int reset() { return checked(papi_sde_reset_recorder(handle)); }
    };

    class CountingSet : detail::Handle {
    public:
        CountingSet(papi_handle_t library, const char *name)
        {
            require(papi_sde_create_counting_set(library, name, &handle));
        }

        template <typename T> int insert(size_t hashable_size, const T &element, uint32_t type_id)
        {
            return checked(papi_sde_counting_set_insert(handle, sizeof element, hashable_size, &element, type_id));
        }

        template <typename T> int insert(const T &element, uint32_t type_id)
        {
            return insert(sizeof element, element, type_id);
        }

        template <typename T> int remove(size_t hashable_size, const T &element, uint32_t type_id)
        {
            return checked(papi_sde_counting_set_remove(handle, hashable_size, &element, type_id));
        }
    };

    PapiSde(const char *library_name) : library(papi_sde_init(library_name)) {}

    template <typename T> int register_counter(const char *name, int mode, T &variable)
    {
        return papi_sde_register_counter(library, name, mode, detail::type_of<T>::value, &variable);
    }

    // The callback must return long long.
    template <typename T, typename P> int register_counter_cb(const char *name, int mode, T (*callback)(P *), P &argument)
    {
        if (!std::is_same<T, long long>::value) {
            SDE_ERROR("%s: a callback must return long long.", name);
            return SDE_EINVAL;
        }
        auto untyped = reinterpret_cast<papi_sde_fptr_t>(reinterpret_cast<void (*)()>(callback));
        return papi_sde_register_counter_cb(library, name, mode, PAPI_SDE_long_long, untyped, &argument);
    }

    int unregister_counter(const char *name) { return papi_sde_unregister_counter(library, name); }

    int describe_counter(const char *name, const char *description)
    {
        return papi_sde_describe_counter(library, name, description);
    }

    int add_counter_to_group(const char *name, const char *group, uint32_t flags)
    {
        return papi_sde_add_counter_to_group(library, name, group, flags);
    }

    // These three give nullptr if libsde refuses. The caller deletes the result.
    CreatedCounter *create_counter(const char *name, int mode) { return make<CreatedCounter>(name, mode); }

    Recorder *create_recorder(const char *name, size_t size, int (*compare)(const void *, const void *))
    {
        return make<Recorder>(name, size, compare);
    }

    CountingSet *create_counting_set(const char *name) { return make<CountingSet>(name); }

private:
    papi_handle_t library;

    template <typename Made, typename... Arguments> Made *make(Arguments... arguments)
    {
        try {
            return new Made(library, arguments...);
        } catch (const std::exception &) {
            return nullptr;
        }
    }
};

template <typename T> PapiSde::CreatedCounter &operator+=(PapiSde::CreatedCounter &counter, T amount)
{
    counter.increment(amount);
    return counter;
}

inline PapiSde::CreatedCounter &operator++(PapiSde::CreatedCounter &counter) { return counter += 1; }
inline PapiSde::CreatedCounter &operator--(PapiSde::CreatedCounter &counter) { return counter += -1; }

} // namespace papi_sde

#endif
