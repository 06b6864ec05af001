// `float4` and its kin, which in HIP have constructors and arithmetic.
#pragma once

template <class T, unsigned N> struct __lint_members;
template <class T> struct __lint_members<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) __lint_members<T, 2> { T x, y; };
template <class T> struct __lint_members<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) __lint_members<T, 4> { T x, y, z, w; };

#define __LINT_VECTOR_OPERATOR(OP)                                                                       \
    __LINT_MEMBER Vector &operator OP##=(const Vector &other) {                                          \
        for (unsigned at = 0; at < N; at++) (*this)[at] OP##= other[at];                                 \
        return *this;                                                                                    \
    }                                                                                                    \
    __LINT_MEMBER Vector &operator OP##=(T other) { return *this OP##= Vector(other); }                  \
    template <class = void> __LINT_MEMBER friend Vector operator OP(Vector a, const Vector &b) { return a OP##= b; } \
    template <class = void> __LINT_MEMBER friend Vector operator OP(Vector a, T b) { return a OP##= b; } \
    template <class = void> __LINT_MEMBER friend Vector operator OP(T a, const Vector &b) { return Vector(a) OP##= b; }

template <class T, unsigned N> struct HIP_vector_type : __lint_members<T, N> {
    using Vector = HIP_vector_type;
    using value_type = T;

    HIP_vector_type() = default;
    __LINT_MEMBER explicit HIP_vector_type(T all) {
        for (unsigned at = 0; at < N; at++) (*this)[at] = all;
    }
    template <class... Each>
        requires(N > 1 && sizeof...(Each) == N)
    __LINT_MEMBER constexpr HIP_vector_type(Each... each) : __lint_members<T, N>{static_cast<T>(each)...} {}

    __LINT_MEMBER T &operator[](size_t at) { return (&this->x)[at]; }
    __LINT_MEMBER const T &operator[](size_t at) const { return (&this->x)[at]; }
    __LINT_MEMBER Vector operator-() const { return T(-1) * *this; }
    __LINT_MEMBER Vector operator~() const { return *this ^ T(-1); }
    __LINT_MEMBER bool operator==(const Vector &other) const {
        for (unsigned at = 0; at < N; at++)
            if ((*this)[at] != other[at]) return false;
        return true;
    }
    __LINT_VECTOR_OPERATOR(+)
    __LINT_VECTOR_OPERATOR(-)
    __LINT_VECTOR_OPERATOR(*)
    __LINT_VECTOR_OPERATOR(/)
    __LINT_VECTOR_OPERATOR(%)
    __LINT_VECTOR_OPERATOR(&)
    __LINT_VECTOR_OPERATOR(|)
    __LINT_VECTOR_OPERATOR(^)
    __LINT_VECTOR_OPERATOR(<<)
    __LINT_VECTOR_OPERATOR(>>)
};

// The makers are templates so that a type costs nothing until it is used.
#define __LINT_VECTOR(NAME, T, N) \
    using NAME##N = HIP_vector_type<T, N>; \
    template <class... Each> __LINT_INLINE constexpr auto make_##NAME##N(Each... each) { return NAME##N(static_cast<T>(each)...); }
#define __LINT_VECTORS(NAME, T) \
    __LINT_VECTOR(NAME, T, 1) __LINT_VECTOR(NAME, T, 2) __LINT_VECTOR(NAME, T, 3) __LINT_VECTOR(NAME, T, 4)
__LINT_VECTORS(char, char)
__LINT_VECTORS(uchar, unsigned char)
__LINT_VECTORS(short, short)
__LINT_VECTORS(ushort, unsigned short)
__LINT_VECTORS(int, int)
__LINT_VECTORS(uint, unsigned)
__LINT_VECTORS(long, long)
__LINT_VECTORS(ulong, unsigned long)
__LINT_VECTORS(longlong, long long)
__LINT_VECTORS(ulonglong, unsigned long long)
__LINT_VECTORS(float, float)
__LINT_VECTORS(double, double)
