using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Wego
{
    /// <summary>
    /// Reads what the library writes, which is valid and has no spaces. Unity and Godot have no JSON
    /// library in common, and Unity's own cannot read nulls, maps or nested lists.
    /// </summary>
    sealed class JsonReader
    {
        readonly string text;
        int at;

        JsonReader(string text) { this.text = text; }

        internal static JsonValue Read(string text) => new JsonReader(text).Value();

        bool Skip(string word)
        {
            var isThere = string.CompareOrdinal(text, at, word, 0, word.Length) == 0;
            if (isThere) at += word.Length;
            return isThere;
        }

        JsonValue Value()
        {
            if (Skip("\"")) return new JsonValue(RestOfString());
            if (Skip("null")) return JsonValue.Null;
            if (Skip("true")) return new JsonValue(true);
            if (Skip("false")) return new JsonValue(false);
            if (Skip("["))
            {
                var list = new List<JsonValue>();
                for (; !Skip("]"); Skip(",")) list.Add(Value());
                return new JsonValue(list);
            }
            if (!Skip("{")) return new JsonValue(Number());
            var map = new Dictionary<string, JsonValue>();
            for (; !Skip("}"); Skip(","))
            {
                var key = Value().AsString;
                Skip(":");
                map[key] = Value();
            }
            return new JsonValue(map);
        }

        object Number()
        {
            var start = at;
            while (at < text.Length && ",]}".IndexOf(text[at]) < 0) at += 1;
            var digits = text.Substring(start, at - start);
            long whole;
            if (long.TryParse(digits, NumberStyles.Integer, CultureInfo.InvariantCulture, out whole)) return whole;
            return double.Parse(digits, CultureInfo.InvariantCulture);
        }

        string RestOfString()
        {
            var read = new StringBuilder();
            while (!Skip("\""))
            {
                if (Skip("\\u"))
                {
                    read.Append((char)Convert.ToUInt16(text.Substring(at, 4), 16));
                    at += 4;
                }
                else read.Append(Skip("\\") ? "\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(text[at++])] : text[at++]);
            }
            return read.ToString();
        }
    }
}
