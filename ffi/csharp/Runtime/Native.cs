using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Wego
{
    /// <summary>The C library. Its strings are UTF-8 and end with a zero.</summary>
    static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "wego";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        internal static extern GameHandle wego_open(byte[] options, out TextHandle error);

        [DllImport(Library, CallingConvention = C)]
        internal static extern GameHandle wego_open_replay(byte[] path, out TextHandle error);

        [DllImport(Library, CallingConvention = C)]
        internal static extern TextHandle wego_command(GameHandle game, byte[] command);

        [DllImport(Library, CallingConvention = C)]
        internal static extern TextHandle wego_poll(GameHandle game);

        [DllImport(Library, CallingConvention = C)]
        internal static extern void wego_free(IntPtr text);

        [DllImport(Library, CallingConvention = C)]
        internal static extern void wego_close(IntPtr game);

        internal static byte[] Bytes(string text)
        {
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("The text has a zero in it.");
            return Encoding.UTF8.GetBytes(text + "\0");
        }
    }

    /// <summary>It stays open while any call uses it, whichever thread disposes of it.</summary>
    sealed class GameHandle : SafeHandle
    {
        public GameHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.wego_close(handle);
            return true;
        }
    }

    sealed class TextHandle : SafeHandle
    {
        public TextHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>Frees it. Returns null if there was no text.</summary>
        internal JsonValue Take()
        {
            using (this) return IsInvalid ? null : JsonReader.Read(Marshal.PtrToStringUTF8(handle));
        }

        protected override bool ReleaseHandle()
        {
            Native.wego_free(handle);
            return true;
        }
    }
}
