// How an operation on scalars extends to vectors, and the operators that do.
#pragma once
#include "vector.h"

namespace __lint {

// The type in which operands meet: that of the first vector, or else C's. Operands of one type are not promoted.
template <class A, class... Rest> constexpr auto common(A first, Rest... rest) {
    if constexpr (IsVector<A>) return Vector<Lane<A>, length_of<A>>();
    else if constexpr ((IsVector<Rest> || ...)) return common(rest...);
    else if constexpr ((__is_same(A, Rest) && ...)) return first;
    else return (first + ... + rest);
}
template <class... Each> using Common = decltype(common(metal::declval<Each>()...));

template <class V, class T> using WithLanes = Shaped<T, length_of<V>>;
template <class V> using AsReal = metal::conditional_t<__is_floating_point(Lane<V>), V, WithLanes<V, float>>;
template <class... Each> using Real = AsReal<Common<Each...>>;
template <class V> concept IsIntegral = IsNumeric<V> && __is_integral(Lane<V>);

// Returns a RESULT whose every lane is the expression, in which `at` is the lane.
#define __LINT_EACH_LANE(RESULT, ...)                                       \
    using Result = RESULT;                                                  \
    if constexpr (__lint::IsVector<Result>) {                               \
        Result result;                                                      \
        for (int at = 0; at < __lint::length_of<Result>; at++) result[at] = (__VA_ARGS__); \
        return result;                                                      \
    } else {                                                                \
        constexpr int at = 0;                                               \
        return Result(__VA_ARGS__);                                         \
    }

// A function of scalars or vectors, which meet in `MEET<...>`. The expression is over its lanes x, y and z, of type T.
#define __LINT_LANEWISE(MEET, PARAMETERS, OPERANDS, ...)                    \
    using V = __lint::MEET;                                                 \
    using T = __lint::Lane<V>;                                              \
    auto scalar = [] PARAMETERS -> T { return T(__VA_ARGS__); };            \
    __LINT_EACH_LANE(V, scalar OPERANDS)
#define __LINT_1(MEET, NAME, ...)                                           \
    template <__lint::IsNumeric A> constexpr auto NAME(A a) {               \
        __LINT_LANEWISE(MEET<A>, (T x), (__lint::lane(a, at)), __VA_ARGS__) \
    }
#define __LINT_2(MEET, NAME, ...)                                                                              \
    template <__lint::IsNumeric A, __lint::IsNumeric B> constexpr auto NAME(A a, B b) {                        \
        using Both = __lint::MEET<A, B>;                                                                       \
        __LINT_LANEWISE(MEET<Both>, (T x, T y), (__lint::lane(a, at), __lint::lane(b, at)), __VA_ARGS__)       \
    }
#define __LINT_3(MEET, NAME, ...)                                                                              \
    template <__lint::IsNumeric A, __lint::IsNumeric B, __lint::IsNumeric C> constexpr auto NAME(A a, B b, C c) { \
        using All = __lint::MEET<A, B, C>;                                                                     \
        __LINT_LANEWISE(MEET<All>, (T x, T y, T z),                                                            \
                        (__lint::lane(a, at), __lint::lane(b, at), __lint::lane(c, at)), __VA_ARGS__)          \
    }

template <class A, class B> concept HasVector = (IsVector<A> && IsNumeric<B>) || (IsScalar<A> && IsVector<B>);

// A scalar is converted to the type of the lanes first, and a lane is never promoted: uchar4(1) - 2 is 255.
#define __LINT_BINARY(OP, LANE, ...)                                                      \
    template <class A, class B> requires HasVector<A, B> constexpr auto operator OP(A a, B b) { \
        using T = Lane<Common<A, B>>;                                                     \
        using R = WithLanes<Common<A, B>, LANE>;                                          \
        __LINT_EACH_LANE(R, T(lane(a, at)) OP(T(lane(b, at)) __VA_ARGS__))                \
    }
#define __LINT_ARITHMETIC(OP, ...)   \
    __LINT_BINARY(OP, T, __VA_ARGS__) \
    template <IsVector A, IsNumeric B> constexpr A& operator OP##=(A& a, B b) { return a = A(a OP b); }
__LINT_ARITHMETIC(+)
__LINT_ARITHMETIC(-)
__LINT_ARITHMETIC(*)
__LINT_ARITHMETIC(/)
__LINT_ARITHMETIC(%)
__LINT_ARITHMETIC(&)
__LINT_ARITHMETIC(|)
__LINT_ARITHMETIC(^)
// A shift takes only as many bits of its count as address a lane.
__LINT_ARITHMETIC(<<, &(8 * sizeof(T) - 1))
__LINT_ARITHMETIC(>>, &(8 * sizeof(T) - 1))
__LINT_BINARY(==, bool)
__LINT_BINARY(!=, bool)
__LINT_BINARY(<, bool)
__LINT_BINARY(>, bool)
__LINT_BINARY(<=, bool)
__LINT_BINARY(>=, bool)
__LINT_BINARY(&&, bool)
__LINT_BINARY(||, bool)

template <IsVector A> constexpr auto operator+(A a) { return Common<A>(a); }
template <IsVector A> constexpr auto operator-(A a) { __LINT_EACH_LANE(Common<A>, -a[at]) }
template <IsVector A> constexpr auto operator~(A a) { __LINT_EACH_LANE(Common<A>, ~a[at]) }
template <IsVector A> constexpr auto operator!(A a) { return a == 0; }
template <IsVector A> constexpr A& operator++(A& a) { return a += 1; }
template <IsVector A> constexpr A& operator--(A& a) { return a -= 1; }

template <IsVector A> constexpr A operator++(A& a, int) {
    A before = a;
    a += 1;
    return before;
}

template <IsVector A> constexpr A operator--(A& a, int) {
    A before = a;
    a -= 1;
    return before;
}

}  // namespace __lint
