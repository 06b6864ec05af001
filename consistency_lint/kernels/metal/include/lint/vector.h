// A vector is a struct, since clang's own lack Metal's constructors and conversions.
#pragma once
#include <metal_type_traits>

// There are hundreds of swizzles, so only those that the source spells are declared, as `__LINT_SWIZZLE(zx, 2, 0)`.
#ifndef __LINT_SWIZZLES
#define __LINT_SWIZZLES
#endif

namespace std {
template <class T> struct initializer_list {
    const T* first;
    size_t length;
};
}  // namespace std

namespace __lint {

template <class T, int N, bool IsPacked = false> struct Vector;

template <class T> constexpr int length_of = 0;
template <class T, int N, bool IsPacked> constexpr int length_of<Vector<T, N, IsPacked>> = N;

template <class T> concept IsVector = length_of<T> > 0;
template <class T> concept IsScalar = __is_arithmetic(T) || __is_enum(T);
template <class T> concept IsNumeric = IsScalar<T> || IsVector<T>;

// A scalar stands for a vector that has it in every lane.
template <IsScalar T> constexpr T lane(T value, int) { return value; }
template <IsVector V> constexpr auto lane(const V& value, int at) { return value[at]; }
template <class V> using Lane = decltype(lane(metal::declval<V>(), 0));
template <class T, int N> using Shaped = metal::conditional_t<(N > 1), Vector<T, N>, T>;

template <class T, int N> struct Lanes { T x, y, z, w, __more[N - 4]; };
template <class T> struct Lanes<T, 1> { T x; };
template <class T> struct Lanes<T, 2> { T x, y; };
template <class T> struct Lanes<T, 3> { T x, y, z; };
template <class T> struct Lanes<T, 4> { T x, y, z, w; };

template <int... At> constexpr int count = sizeof...(At);

// Unless it is packed, one of three lanes takes the room of four.
template <class T, int N, bool IsPacked>
struct alignas(sizeof(T) * (IsPacked ? 1 : N + (N == 3))) Vector : Lanes<T, N> {
    Vector() = default;

    template <IsScalar S> constexpr Vector(S value) {
        for (int at = 0; at < N; at++) (*this)[at] = converted<T>(value);
    }

    // As for an array, the lanes that braces leave out are zero.
    constexpr Vector(std::initializer_list<T> values) {
        for (int at = 0; at < N; at++) (*this)[at] = at < values.length ? values.first[at] : T(0);
    }

    template <class U, bool P> explicit(!__is_same(T, U)) constexpr Vector(const Vector<U, N, P>& other) {
        for (int at = 0; at < N; at++) (*this)[at] = converted<T>(other[at]);
    }

    template <IsNumeric... Parts>
        requires(sizeof...(Parts) > 1 && ((IsVector<Parts> ? length_of<Parts> : 1) + ...) == N)
    constexpr Vector(Parts... parts) {
        int at = 0;
        (__append(at, parts), ...);
    }

    constexpr T& operator[](int at) {
        // A constant expression may not step from one member to the next.
        if (__builtin_is_constant_evaluated()) {
            if constexpr (N > 4) if (at > 3) return this->__more[at - 4];
            if constexpr (N > 3) if (at == 3) return this->w;
            if constexpr (N > 2) if (at == 2) return this->z;
            if constexpr (N > 1) if (at == 1) return this->y;
        }
        return (&this->x)[at];
    }
    constexpr const T& operator[](int at) const { return const_cast<Vector&>(*this)[at]; }

    template <class Part> constexpr void __append(int& at, Part part) {
        for (int each = 0; each < (IsVector<Part> ? length_of<Part> : 1); each++) {
            (*this)[at++] = converted<T>(lane(part, each));
        }
    }

    template <int... At> constexpr Shaped<T, count<At...>> __gather() const {
        static_assert(((At < N) && ...), "the vector has no such component");
        return Shaped<T, count<At...>>((*this)[At]...);
    }

    template <int... At, class Value> constexpr void __scatter(Value value) {
        static_assert(((At < N) && ...), "the vector has no such component");
        int from = 0;
        (((*this)[At] = lane(value, from++)), ...);
    }

// What is read is const, so that a write to a part of it is an error, and is not lost.
#define __LINT_SWIZZLE(NAME, ...)                                                                        \
    constexpr const Shaped<T, count<__VA_ARGS__>> __get_##NAME() const { return __gather<__VA_ARGS__>(); } \
    constexpr void __put_##NAME(Shaped<T, count<__VA_ARGS__>> value) { __scatter<__VA_ARGS__>(value); }    \
    __declspec(property(get = __get_##NAME, put = __put_##NAME)) Shaped<T, count<__VA_ARGS__>> NAME;
    __LINT_SWIZZLES
};

}  // namespace __lint
