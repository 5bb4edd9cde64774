#if UNITY_5_3_OR_NEWER
using UnityEngine;

/// <summary>Put it on any object, and press Play.</summary>
public sealed class BattleBehaviour : MonoBehaviour
{
    public string server = "127.0.0.1:7777";
    OneBattle battle;

    void OnEnable()
    {
        var options = new Wego.Options { Server = server, Name = "Unity", Profile = Application.persistentDataPath };
        battle = new OneBattle(options, Debug.Log);
    }

    void Update() => battle?.Update();

    void OnDisable() => battle?.Dispose();
}
#endif
